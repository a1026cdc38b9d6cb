"""Programs as range-query algorithms."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.workloads import default_workload, standard_workload
from dpcomp.bench.programs.manifest import ONLY_1D
from dpcomp.bench.programs.replies import checked, field_of, read_array, shaped
from dpcomp.bench.programs.submitted import Submissions, Submitted, Trials
from dpcomp.bench.setting import TrialError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise
from dpcomp.privacy.targets import PURE
from dpcomp.tasks.ranges.problem import RangeProblem

_AWKWARD_COUNTS = {
    "5 cells": [3, 0, 41, 7, 1],
    "1 cell": [7],
    "8 cells with no records": [0] * 8,
    "3 × 5 cells": [[4, 0, 0, 9, 2], [0, 0, 30, 1, 1], [5, 5, 0, 0, 8]],
    "1 × 7 cells": [[2, 0, 0, 6, 1, 0, 3]],
}


@dataclass(frozen=True, kw_only=True)
class SubmittedRanges(Submitted, RangeAlgorithm):
    nanoseconds_per_cell = 300

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        queries = workload.listed
        estimates = self.ask(
            noise,
            lambda reply: shaped(
                read_array(field_of(reply, "estimate"), "estimate"), x.shape, "an estimate"
            ),
            x.size,
            **self.privacy_facts(budget),
            shape=x.shape,
            x=x.ravel() if (x % 1).any() else x.ravel().astype(np.int64),
            workload={end: np.ascontiguousarray(getattr(queries, end)) for end in ("lo", "hi")},
        )
        # A stack of estimates costs no more to check than one.
        return checked(np.array(estimates), "estimate")


def _awkward(algorithm: SubmittedRanges) -> dict[str, Trials]:
    inputs: dict[str, Trials] = {}
    for title, cells in _AWKWARD_COUNTS.items():
        if (counts := np.array(cells)).ndim in algorithm.dimensions:
            workload = standard_workload(default_workload(counts.shape), counts.shape)
            inputs[title] = functools.partial(_on, RangeProblem(counts, workload), algorithm)
    return inputs


def _on(problem: RangeProblem, algorithm: SubmittedRanges, noise: Noise) -> Sequence[Floats]:
    try:
        return problem.outputs(algorithm, PURE.allowance(algorithm.guarantee, 1.0), noise)
    except TrialError as error:
        # The 1D problems come first, and have passed.
        if problem.counts.shape != (3, 5):
            raise
        raise TrialError(f"{error}. {ONLY_1D}".removesuffix(".")) from error


SUBMISSIONS = Submissions(
    SubmittedRanges,
    python_adapter=Path(__file__).with_name("python_adapter.py"),
    awkward=_awkward,
    starters={
        "threshold.py": "Range queries, in Python",
        "gaussian.py": "Range queries with a ρ, traced",
        "c": "Range queries, in C",
        "javascript": "Range queries, in JavaScript",
        "dpbench_wrapper.py": "A class written for DPBench",
    },
)
