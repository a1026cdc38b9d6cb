"""A workload's Gram matrix, WᵀW, which is all that a strategy's error depends on."""

import numpy as np

from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload
from dpcomp.privacy.noise import Floats, Ints


def cell_gram(workload: Workload) -> Floats:
    """For each two cells, the number of queries that hold both: those that hold their box."""
    shape, axes = workload.shape, len(workload.shape)
    holding = np.zeros(shape * 2)
    np.add.at(holding, (*workload.lo.T, *workload.hi.T), 1)
    for axis in range(axes):
        holding = holding.cumsum(axis)
        holding = np.flip(np.flip(holding, axes + axis).cumsum(axes + axis), axes + axis)
    places = np.indices(shape).reshape(axes, -1)
    firsts = (np.minimum.outer(place, place) for place in places)
    lasts = (np.maximum.outer(place, place) for place in places)
    return np.asarray(holding[(*firsts, *lasts)])


def axis_gram(workload: Workload, axis: int, other_covariance: Floats | None = None) -> Floats:
    """For one axis of a product of strategies, given the errors that the other axis has."""
    if isinstance(workload, AllRanges):
        return all_ranges_gram(workload.shape[axis])
    weights = np.ones(len(workload))
    if len(workload.shape) == 2:
        other, side = 1 - axis, workload.shape[1 - axis]
        # A range's variance is the sum of the covariances over its square.
        squares = Workload((side, side), workload.lo[:, [other] * 2], workload.hi[:, [other] * 2])
        weights = squares.answer(np.eye(side) if other_covariance is None else other_covariance)
    return gram(workload.lo[:, axis], workload.hi[:, axis], weights, workload.shape[axis])


def gram(lo: Ints, hi: Ints, weights: Floats, cells: int) -> Floats:
    """Entry [i, j] is the total weight of the ranges that hold both cells."""
    by_ends = np.bincount(lo * cells + hi, weights, cells * cells).reshape(cells, cells)
    upper = np.triu(by_ends.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1])
    return np.asarray(upper + np.triu(upper, 1).T)


def all_ranges_gram(cells: int) -> Floats:
    cell = np.arange(cells, dtype=np.float64)
    return np.asarray((np.minimum.outer(cell, cell) + 1) * (cells - np.maximum.outer(cell, cell)))
