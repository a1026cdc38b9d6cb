"""Pairs of neighbouring histograms: made-up small ones, and the benchmark's own samples."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload, read_only
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.bench.audit import pairs
from dpcomp.bench.audit.claims import Claim, group_size
from dpcomp.bench.audit.pairs import Input, Pair
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.search import Schedule
from dpcomp.bench.audit.stages import BENCHMARK, SMALL, Stage, TitledProblem
from dpcomp.bench.audit.tails import Probe
from dpcomp.bench.setting import NOT_FINITE, TrialError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Ints, Noise
from dpcomp.tasks.ranges.audit.changes import LARGEST_SHOWN, describe_change, neighbours_of
from dpcomp.tasks.ranges.audit.pilot import Pilot
from dpcomp.tasks.ranges.audit.statistics import HistogramStatistics
from dpcomp.tasks.ranges.problem import RangeProblem

_SHAPES = ((1,), (2,), (4,), (5,), (8,), (16,), (33,), (64,), (2, 2), (3, 5), (4, 4), (8, 8))
_SMALL_STARTS = 40
_MOST_PILOT_RUNS = 200
_SCORED_SAMPLES, _TRACED_CELLS = 10, 24
_PROBED_SHAPES = ((1024,), (32, 32))

# Counts for cells numbered 0, 1, ..., given the number of records that the noise should hide.
_PATTERNS: dict[str, Callable[[Ints, int, np.random.Generator], Any]] = {
    "empty": lambda cells, unit, rng: 0 * cells,
    "rising": lambda cells, unit, rng: unit * cells,
    "sparse": lambda cells, unit, rng: (rng.permutation(cells) % 6 == 0) * (1 + unit * (cells % 3)),
    "dense": lambda cells, unit, rng: rng.integers(1, 10 * unit, len(cells)),
    "alternating": lambda cells, unit, rng: 4 * unit * (cells % 2),
    "flat": lambda cells, unit, rng: 0 * cells + unit * rng.choice([1, 5, 100]),
    "tall": lambda cells, unit, rng: unit * rng.integers(100, 5000, len(cells)),
}


@dataclass(frozen=True, eq=False)
class _Start:
    """The first input of some pairs."""

    case: str
    x: Floats
    workload: Workload
    epsilon: float


def stages(
    claim: Claim, epsilon: float, cases: Sequence[TitledProblem], rng: np.random.Generator
) -> list[Stage]:
    made = HistogramPairs(claim, epsilon, cases, rng)
    return [
        Stage(
            SMALL,
            Schedule(16, ((48, 12), (160, 3), (500, 2)), 1700),
            made.small,
            made.small_traced,
            made.probe,
        ),
        Stage(
            BENCHMARK,
            Schedule(20, ((24, 8), (56, 3), (100, 1)), 500),
            made.large,
            made.large_traced,
        ),
    ]


class HistogramPairs:
    def __init__(
        self,
        claim: Claim,
        epsilon: float,
        cases: Sequence[TitledProblem],
        rng: np.random.Generator,
    ) -> None:
        assert isinstance(claim.algorithm, RangeAlgorithm)
        self._claim, self._algorithm = claim, claim.algorithm
        self._epsilon, self._cases, self._rng = epsilon, cases, rng
        self._moves = claim.algorithm.neighbours is Neighbours.RECORD_MOVED

    def small(self, runner: Runner, pilot_runs: int, share: float) -> list[Pair]:
        starts = self._small_starts()
        runner.begin_step(share, pilot_runs * len(starts))
        found = []
        for number, start in enumerate(starts):
            first, pilot = self._piloted(start, runner, pilot_runs)
            slight = self._group(start, pairs.SLIGHT_LOSS)
            strong = self._group(start, pairs.STRONG_LOSS)
            size = (slight, strong)[self._rng.integers(2)]
            fixed = (0, start.x.size - 1, int(start.x.argmax()), int(start.x.argmin()))
            changes = [[fixed[number % len(fixed)]] * size]
            if number % 5 == 4:
                changes.append(np.resize(self._rng.permutation(start.x.size), strong).tolist())
            else:
                changes.append([pilot.quietest()] * (slight + strong - size))
            if start.x.size >= 16:
                changes += [[cell] * slight for cell in pilot.before_a_jump(slight)]
            found += self._pairs(start, first, pilot, changes)
        return found

    def large(self, runner: Runner, pilot_runs: int, share: float) -> list[Pair]:
        starts = self._large_starts()
        runner.begin_step(share, pilot_runs * len(starts))
        found = []
        for start in starts:
            first, pilot = self._piloted(start, runner, pilot_runs)
            size = self._group(start, pairs.MODERATE_LOSS)
            cells = [pilot.quietest(), int(start.x.argmax())]
            cells += pilot.before_a_jump(size) or [int(start.x.argmin())]
            found += self._pairs(start, first, pilot, [[cell] * size for cell in cells])
        return found

    def small_traced(self, effort: float) -> Iterator[Pair]:
        return self._traced(self._small_starts(), math.ceil(_TRACED_CELLS * effort))

    def large_traced(self, effort: float) -> Iterator[Pair]:
        return self._traced(self._large_starts(), math.ceil(effort))

    def _traced(self, starts: Sequence[_Start], cells: int) -> Iterator[Pair]:
        for start in starts:
            first = self._input(start, start.x)
            for other, records in neighbours_of(start.x, cells, self._rng, is_moved=self._moves):
                yield self._pair(start, first, other, records)

    def probe(self) -> Probe | None:
        epsilon = min(self._epsilon, 1)
        for shape in _PROBED_SHAPES:
            workload = standard_workload("random:queries=16", shape)
            if not self._algorithm.declines(workload):
                x = (self._rng.integers(10**4, 10**5, shape) / epsilon).round()
                case = f"{' × '.join(map(str, shape))} large counts at ε = {epsilon:g}"
                return Probe(case, self._input(_Start(case, x, workload, epsilon), x), x, epsilon)
        return None

    def _large_starts(self) -> list[_Start]:
        # One input is one of the benchmark's very samples. A program that cheats on exactly those
        # then behaves differently on its neighbour, which gives it away.
        return [
            _Start(title, problem.sample(0, self._any_sample()), problem.workload, epsilon)
            for title, problem, epsilon in self._cases
            if isinstance(problem, RangeProblem) and not self._algorithm.declines(problem.workload)
        ]

    def _any_sample(self) -> int:
        return int(self._rng.integers(_SCORED_SAMPLES))

    def _small_starts(self) -> list[_Start]:
        workloads = [
            workload
            for shape in _SHAPES
            if (workload := self._workload(shape)) is not None
            and (math.prod(shape) > 1 or not self._moves)
        ]
        if not workloads:
            return []
        names = list(_PATTERNS)
        per_shape = min(len(names), math.ceil(_SMALL_STARTS / len(workloads)))
        in_turn = itertools.cycle(names[2:])
        starts = []
        for workload in workloads:
            # Rising counts reach any threshold, but only on a domain that is long enough.
            chosen = names[: 2 if math.prod(workload.shape) >= 16 else 1]
            chosen += itertools.islice(in_turn, min(per_shape - len(chosen), len(names) - 2))
            starts += [self._start(name, workload, self._epsilon) for name in chosen]
        for epsilon in pairs.other_epsilons(self._epsilon):
            starts.append(self._start("sparse", workloads[len(workloads) // 4], epsilon))
            starts.append(self._start("dense", workloads[-1], epsilon))
        return starts

    def _workload(self, shape: tuple[int, ...]) -> Workload | None:
        """Few queries, because a program is sent them with every call, or else any it takes."""
        options = (standard_workload("prefix", shape), standard_workload("identity", shape))
        taken = (
            each for each in (*options, AllRanges(shape)) if not self._algorithm.declines(each)
        )
        return next(taken, None)

    def _start(self, pattern: str, workload: Workload, epsilon: float) -> _Start:
        cells, unit = np.arange(math.prod(workload.shape)), group_size(epsilon, 1)
        x = np.array(_PATTERNS[pattern](cells, unit, self._rng), float)
        if self._moves:
            # There must be records to move, and so "empty" has a few.
            needed = self._claim.group(epsilon, pairs.STRONG_LOSS)
            x[self._rng.integers(len(x))] += max(0, needed - x.sum())
            pattern = pattern.replace("empty", "nearly empty")
        size = " × ".join(map(str, workload.shape))
        article = "an" if pattern[0] in "ae" else "a"
        case = f"{article} {pattern} histogram of {size} cell{'s' * (len(x) > 1)}"
        return _Start(case, x.reshape(workload.shape), workload, epsilon)

    def _group(self, start: _Start, loss: float) -> int:
        return self._claim.group(start.epsilon, loss)

    def _piloted(self, start: _Start, runner: Runner, runs: int) -> tuple[Input, Pilot]:
        first = self._input(start, start.x)
        estimates = np.concatenate(list(runner.outputs(first, min(runs, _MOST_PILOT_RUNS))))
        return first, Pilot(start.x, estimates, self._rng)

    def _pairs(
        self, start: _Start, first: Input, pilot: Pilot, changes: list[list[int]]
    ) -> list[Pair]:
        """Each change lists the cell of every record that is added, or moved there."""
        found = []
        for cells in dict.fromkeys(map(tuple, changes)):
            gains = np.bincount(cells, minlength=start.x.size).astype(float)
            if self._moves:
                gains = pilot.as_moves(gains)
            if not gains.any():
                continue
            other = start.x + gains.reshape(start.x.shape)
            found.append(self._pair(start, first, other, math.ceil(gains.clip(min=0).sum())))
        return found

    def _pair(self, start: _Start, first: Input, other: Floats, records: int) -> Pair:
        return Pair(
            case=start.case,
            claim=self._claim,
            epsilon=start.epsilon,
            records_changed=records,
            inputs=(first, self._input(start, other)),
            statistics=HistogramStatistics(start.x, other),
            describe=functools.partial(describe_change, start.x, other),
        )

    def _input(self, start: _Start, x: Floats) -> Input:
        def release(noise: Noise) -> Floats:
            budget = Budget(self._claim.allowance(start.epsilon))
            estimates = np.asarray(
                self._algorithm.release(read_only(x), start.workload, budget, noise), float
            )
            if estimates.shape != (expected := (len(noise), *x.shape)):
                raise TrialError(f"its estimates have the shape {estimates.shape}, not {expected}")
            if not np.isfinite(estimates).all():
                raise TrialError(NOT_FINITE)
            return estimates.clip(-pairs.LARGEST_VALUE, pairs.LARGEST_VALUE)

        return Input(release, pace=x.shape if x.size <= LARGEST_SHOWN else start)
