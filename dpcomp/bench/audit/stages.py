"""The audit as a whole: small inputs first, then the benchmark's own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.bench.audit import histogram_pairs, table_pairs
from dpcomp.bench.audit.pairs import Pair, has_public_count
from dpcomp.bench.audit.report import Evidence, Report, StageSummary, verdict_of
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.search import Schedule, confirm, shortlist
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import Problem
from dpcomp.errors import InputError

CONFIDENCE = 0.99
SMALL, BENCHMARK = "small inputs", "benchmark"
Case = tuple[str, Problem, float | None]

_SMALL_HISTOGRAMS = Schedule(16, ((48, 12), (160, 3), (500, 2)), 1700)
_LARGE_HISTOGRAMS = Schedule(20, ((24, 8), (56, 3), (100, 1)), 500)
_SMALL_TABLES = Schedule(0, ((56, 8), (160, 3), (400, 1)), 2500)
_LARGE_TABLES = Schedule(0, ((20, 4), (40, 2), (60, 1)), 300)
_PILOT_SHARE = 0.1


@dataclass(frozen=True)
class _Stage:
    name: str
    schedule: Schedule
    make_pairs: Callable[[Runner, int, float], list[Pair]]
    """Given the runs that a pilot may make on each input, and the pilots' share of the audit."""


def audit(
    algorithm: Algorithm,
    epsilon: float = 1.0,
    cases: Sequence[Case] = (),
    *,
    seed: int = 0,
    effort: float = 1.0,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Report:
    """Look for proof that a range algorithm or a publisher loses more privacy than it claims.

    `cases` are a benchmark's titles, problems and epsilons. `effort` scales the numbers of runs.
    An algorithm that keeps its claim is accused in at most 1% of audits, and one that gives no
    usable output raises TrialError.
    """
    for name, value in (("epsilon", epsilon), ("effort", effort)):
        if not 0 < value < math.inf:
            raise InputError(f"The {name} must be positive and finite, not {value}.", name)
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.", "seed")
    epsilon = float(epsilon)
    for_inputs, for_runs = np.random.SeedSequence(seed).spawn(2)
    stages = _stages(algorithm, epsilon, cases, np.random.default_rng(for_inputs))
    runner = Runner(for_runs, on_progress)
    risk = (1 - CONFIDENCE) / sum(stage.schedule.tries for stage in stages)
    summaries, tries = [], []
    for stage in stages:
        schedule, runs_before = stage.schedule.at(effort), runner.runs
        pairs = stage.make_pairs(runner, schedule.pilot_runs, _PILOT_SHARE / len(stages))
        if not pairs:
            continue
        share = (1 - _PILOT_SHARE) / len(stages) / schedule.steps
        events = shortlist(pairs, schedule, runner, share, epsilon if stage.name == SMALL else None)
        runs = schedule.confirming_runs
        found = [
            confirm(stage.name, pair, event, runs, risk, runner, share / len(events))
            for pair, event in events.items()
        ]
        summaries.append(_summary(pairs, found, runner.runs - runs_before, epsilon))
        tries += found
    if not tries:
        raise TrialError("it declines every input of the audit")
    on_progress(1.0)
    evidence = _strongest(tries, epsilon)
    return Report(
        verdict=verdict_of(evidence),
        epsilon_lower_bound=evidence.epsilon_lower_bound,
        confidence=CONFIDENCE,
        epsilon=evidence.epsilon,
        epsilon_allowed=evidence.epsilon_allowed,
        epsilon_requested=epsilon,
        largest_detectable=evidence.largest_detectable,
        smallest_detectable=evidence.smallest_detectable,
        neighbours=(
            "one record moved, against twice epsilon, because the record count is public"
            if has_public_count(algorithm)
            else "one record added or removed"
        ),
        runs=runner.runs,
        seed=int(seed),
        effort=float(effort),
        stages=summaries,
        evidence=evidence,
    )


def _stages(
    algorithm: Algorithm, epsilon: float, cases: Sequence[Case], rng: np.random.Generator
) -> list[_Stage]:
    private = [(title, problem, float(own)) for title, problem, own in cases if own is not None]
    if isinstance(algorithm, RangeAlgorithm):
        histograms = histogram_pairs.HistogramPairs(algorithm, epsilon, private, rng)
        small = _Stage(SMALL, _SMALL_HISTOGRAMS, histograms.small)
        large = _Stage(BENCHMARK, _LARGE_HISTOGRAMS, histograms.large)
    elif isinstance(algorithm, Publisher):
        tables = table_pairs.TablePairs(algorithm, epsilon, private, rng)
        small = _Stage(SMALL, _SMALL_TABLES, tables.small)
        large = _Stage(BENCHMARK, _LARGE_TABLES, tables.large)
    else:
        raise InputError("Only range-query algorithms and publishers can be audited.")
    return [small, large] if private else [small]


def _strongest(tries: list[Evidence], epsilon: float) -> Evidence:
    """A violation if there is one, and at the epsilon asked for if possible."""
    return max(
        tries,
        key=lambda each: (
            each.is_violation,
            each.epsilon == epsilon,
            each.epsilon_lower_bound / each.epsilon_allowed,
        ),
    )


def _summary(pairs: list[Pair], tries: list[Evidence], runs: int, epsilon: float) -> StageSummary:
    strongest = _strongest(tries, epsilon)
    return StageSummary(
        stage=strongest.stage,
        cases=len({pair.case for pair in pairs}),
        pairs=len(pairs),
        tries=len(tries),
        runs=runs,
        verdict=verdict_of(strongest),
        case=strongest.case,
        epsilon=strongest.epsilon,
        epsilon_allowed=strongest.epsilon_allowed,
        epsilon_lower_bound=strongest.epsilon_lower_bound,
    )
