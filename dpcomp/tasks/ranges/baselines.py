"""Errors that no trial is needed for: that of sampling, and the bound on data-independent noise."""

import math

import numpy as np

from dpcomp.algorithms.ranges.common.grams import cell_gram
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload
from dpcomp.tasks.ranges.metrics import query_errors
from dpcomp.tasks.ranges.problem import RangeProblem

_MOST_DECOMPOSED_CELLS = 1024


def sampling_error(problem: RangeProblem) -> float:
    """The root mean squared error of exact answers from a sample, against its population's.

    A query that holds a share q of the population has the variance N·q·(1 - q) in N records.
    """
    if not problem.counts.any():
        return 0.0
    shares = problem.counts / float(problem.counts.sum(dtype=np.float64))
    answers = query_errors(problem.workload, shares[np.newaxis])
    return math.sqrt(problem.records * max(0.0, answers.mean_absolute[0] - answers.rmse[0] ** 2))


def lower_bound(workload: Workload) -> float | None:
    """No matrix mechanism with Laplace noise has a lower root mean squared error at ε = 1.

    The singular value bound of Li and Miklau (ICDT 2013). None where it costs too much to find.
    """
    if (total := _nuclear_norm(workload)) is None:
        return None
    return total * math.sqrt(2 / (math.prod(workload.shape) * len(workload)))


def _nuclear_norm(workload: Workload) -> float | None:
    """The sum of the singular values. That of a product of workloads is the product of theirs."""
    shape, cells = workload.shape, math.prod(workload.shape)
    if isinstance(workload, AllRanges):
        return math.prod(map(_of_all_ranges, shape))
    if (
        len(workload) == cells
        and (workload.hi == np.indices(shape).reshape(len(shape), -1).T).all()
    ):
        if (workload.lo == workload.hi).all():
            return float(cells)
        if not workload.lo.any():
            return math.prod(map(_of_prefixes, shape))
    if cells > _MOST_DECOMPOSED_CELLS:
        return None
    return float(np.sqrt(np.linalg.eigvalsh(cell_gram(workload)).clip(min=0)).sum())


def _of_all_ranges(cells: int) -> float:
    angles = np.arange(1, cells + 1) * np.pi / (2 * cells + 2)
    return math.sqrt(cells + 1) * float(np.sum(0.5 / np.sin(angles)))


def _of_prefixes(cells: int) -> float:
    angles = np.arange(1, 2 * cells, 2) * np.pi / (4 * cells + 2)
    return float(np.sum(0.5 / np.sin(angles)))
