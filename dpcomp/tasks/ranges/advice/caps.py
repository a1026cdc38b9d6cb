"""The few caps on a person's rows that are worth a search.

Noise grows in proportion to the cap, whatever the algorithm. The error of the lost rows falls with
it, and needs no trial. So the best cap is near where the two balance.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dpcomp.privacy.noise import Floats
from dpcomp.tasks.ranges.metrics import query_errors
from dpcomp.tasks.ranges.problem import RELATIVE, RMS, RangeProblem

_RISE, _MOST_RUNGS, _SAMPLES = 1.08, 48, 3


class CapLadder:
    def __init__(self, problem: RangeProblem, measure: str) -> None:
        assert problem.people
        most = problem.people.most_rows
        rungs = min(_MOST_RUNGS, 2 + math.ceil(math.log(most, _RISE)))
        self._caps = np.unique(np.geomspace(1, most, rungs).round())
        self._lost = np.array([_lost(replace(problem, cap=int(x)), measure) for x in self._caps])

    def for_error(self, error: float) -> list[int]:
        """Those that leave the most room for noise, if the two errors add, or their squares do."""
        lost = np.minimum(self._lost, error)
        return self._best(lambda power: -((error**power - lost**power) ** (1 / power)) / self._caps)

    def for_noise(self, error_at_one: float) -> list[int]:
        """Given an algorithm's error at a cap of one, without the lost rows."""
        noise = error_at_one * self._caps
        return self._best(lambda power: self._lost**power + noise**power)

    def _best(self, cost: Callable[[int], Floats]) -> list[int]:
        low, high = sorted(int(cost(power).argmin()) for power in (1, 2))
        rungs = np.clip([low - 1, low, high, high + 2], 0, len(self._caps) - 1)
        return [*map(int, np.unique(self._caps[rungs]))]


def _lost(problem: RangeProblem, measure: str) -> float:
    samples = np.stack([problem.sample(0, number) for number in range(_SAMPLES)])
    truth = problem.truth(samples[0])
    if measure == RELATIVE:
        return float(problem.relative_errors(truth, samples).max())
    errors = query_errors(problem.workload, samples - truth)
    return float((errors.rmse if measure == RMS else errors.largest).max())
