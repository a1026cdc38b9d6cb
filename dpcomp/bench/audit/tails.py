"""Whether noise that is claimed to give a pure ε has lighter tails than any such noise.

Pure ε lets a density fall by at most a factor e^ε for each record. An unbiased sum of Laplace
measurements therefore has one with a scale of at least 1/ε in it, and a fourth cumulant of at least
12/ε⁴, however many are averaged and whatever Gaussian noise is added. Gaussian noise has none.
"""

import math
from dataclasses import dataclass

import numpy as np

from dpcomp.bench.audit.pairs import Input
from dpcomp.bench.audit.report import NO_VIOLATION_FOUND, NOT_TESTED, SUSPECT, Tails
from dpcomp.bench.audit.runner import Runner
from dpcomp.privacy.noise import Floats

_FIRST_RUNS, _LEAST_RUNS_TO_ACCUSE, _GROWTH, _MOST_DRAWS = 32, 256, 2, 100_000_000
_DOUBT = 4.5
"""In standard errors."""
_LEAST_CUMULANT = 12
# The largest of any number of Laplace draws varies by 1.1/ε or more.
_LEAST_SPREAD_OF_LARGEST = 0.5

_CUT_OFF = (
    "its largest error varies from run to run by {:.2g}/ε, where noise for a pure ε makes that "
    "at least 1/ε"
)
_GAUSSIAN = (
    "its noise has an excess kurtosis of {:z.4f} ± {:.4f}, as Gaussian noise has. Laplace noise "
    "of that spread has at least {:.4f}, however many draws are averaged"
)
_TOO_WIDE = "its noise is too wide to tell Gaussian noise from an average of Laplace draws"


@dataclass(frozen=True)
class Probe:
    """Counts so large and so irregular that smoothing or clipping them would show as a bias."""

    case: str
    source: Input
    truth: Floats
    epsilon: float


class _Errors:
    """In units of 1/ε. Runs are independent, and the cells of one run need not be."""

    def __init__(self, probe: Probe, runner: Runner) -> None:
        self._probe, self._runner = probe, runner
        self._by_cell, self._by_run = np.zeros((3, probe.truth.size)), np.empty((0, 3))

    def extend_to(self, runs: int) -> None:
        probe, parts = self._probe, [self._by_run]
        for outputs in self._runner.outputs(probe.source, runs - len(self._by_run)):
            errors = (outputs - probe.truth).reshape(len(outputs), -1) * probe.epsilon
            squares = np.square(errors)
            fourths = np.square(squares)
            self._by_cell += [each.sum(axis=0) for each in (errors, squares, fourths)]
            moments = squares.mean(axis=1), fourths.mean(axis=1), errors.max(axis=1)
            parts.append(np.column_stack(moments))
        self._by_run = np.concatenate(parts)

    @property
    def variance(self) -> float:
        return float(self._by_run[:, 0].mean())

    @property
    def is_unbiased(self) -> bool:
        runs = len(self._by_run)
        return float(np.square(self._by_cell[0] / runs).mean()) < 2 * self.variance / runs

    @property
    def spread_of_largest(self) -> float:
        return float(self._by_run[:, 2].std())

    @property
    def kurtosis(self) -> tuple[float, float]:
        """The excess kurtosis, with its standard error.

        Each cell is held against its own variance, as unequal ones would pass for heavy tails.
        """
        runs, (_, squares, fourths) = len(self._by_run), self._by_cell
        gaussian = 3 * (squares**2 - fourths).mean() / (runs * (runs - 1)) / self.variance**2
        second, fourth, _ = self._by_run.T / [[self.variance], [self.variance**2], [1]]
        by_run = fourth - 2 * fourth.mean() * second
        return float(fourth.mean() - gaussian), float(by_run.std(ddof=1)) / math.sqrt(runs)


def check_tails(probe: Probe, runner: Runner, effort: float) -> Tails:
    errors, runs = _Errors(probe, runner), _FIRST_RUNS
    most_runs = max(_LEAST_RUNS_TO_ACCUSE, min(1, effort) * _MOST_DRAWS / probe.truth.size)
    while True:
        errors.extend_to(runs)
        if not errors.is_unbiased:
            return Tails(
                NOT_TESTED, probe.case, "its estimates are not each cell's count plus noise"
            )
        (kurtosis, error), least = errors.kurtosis, _LEAST_CUMULANT / errors.variance**2
        margin, is_enough = _DOUBT * error, runs >= _LEAST_RUNS_TO_ACCUSE
        is_bounded = errors.spread_of_largest < _LEAST_SPREAD_OF_LARGEST
        could_be_gaussian = abs(kurtosis) <= margin
        if is_enough and is_bounded:
            verdict, reason = SUSPECT, _CUT_OFF.format(errors.spread_of_largest)
        elif is_enough and could_be_gaussian and kurtosis + margin < least:
            verdict, reason = SUSPECT, _GAUSSIAN.format(kurtosis, margin, least)
        elif not is_bounded and not could_be_gaussian:
            verdict, reason = NO_VIOLATION_FOUND, "its noise is not Gaussian, and not cut off"
        elif is_enough and (runs >= most_runs or margin * math.sqrt(runs / most_runs) > least):
            verdict, reason = NOT_TESTED, _TOO_WIDE
        else:
            runs = math.ceil(min(_GROWTH * runs, most_runs))
            continue
        figures = runs * probe.truth.size, math.sqrt(errors.variance) / probe.epsilon, kurtosis
        return Tails(verdict, probe.case, reason, *figures, least)
