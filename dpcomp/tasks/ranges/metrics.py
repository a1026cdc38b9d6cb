"""How wrong a workload's answers are, for a batch of trials at once."""

from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload, running_sums
from dpcomp.privacy.noise import Floats


@dataclass(frozen=True)
class QueryErrors:
    """Norms of each trial's errors over the queries, in records."""

    rmse: Floats
    mean_absolute: Floats
    largest: Floats
    overlap: Floats
    """The mean over queries of this trial's error times the sum of the earlier trials' errors.

    On the same data, the product of two trials' errors has the squared bias as its expectation.
    So these add up, over any number of samples, to an unbiased estimate of it.
    """


def query_errors(workload: Workload, cell_errors: Floats) -> QueryErrors:
    """Measure estimates minus truth, with trials as the first axis."""
    if isinstance(workload, AllRanges):
        errors, absolute, largest = _over_all_ranges(cell_errors)
    else:
        errors = workload.answer(cell_errors)
        sizes = np.abs(errors)
        absolute, largest = sizes.sum(axis=1), sizes.max(axis=1)
    queries = len(workload)
    overlap = np.zeros(len(errors))
    earlier = errors[0].copy()
    for trial in range(1, len(errors)):
        overlap[trial] = (errors[trial] * earlier).sum()
        earlier += errors[trial]
    rmse = np.sqrt(np.square(errors).sum(axis=1) / queries)
    return QueryErrors(rmse, absolute / queries, largest, overlap / queries)


def _over_all_ranges(cell_errors: Floats) -> tuple[Floats, Floats, Floats]:
    """Score all ranges without listing them: each is a difference of two running sums.

    Returns vectors with the same inner products as the trials' errors over the queries, then the
    sums and the maxima of the absolute errors.
    """
    sums = running_sums(cell_errors, cell_errors.ndim - 1)
    # Over all pairs of k values, the squared differences add up to k times the squared deviations.
    centred = sums
    for axis in range(1, sums.ndim):
        centred = (centred - centred.mean(axis=axis, keepdims=True)) * np.sqrt(sums.shape[axis])
    absolute, largest = np.array([_absolute_differences(table) for table in sums]).T
    return centred.reshape(len(sums), -1), absolute, largest


def _absolute_differences(sums: Floats) -> tuple[float, float]:
    if sums.ndim == 1:
        sums = np.stack([np.zeros_like(sums), sums])
    elif sums.shape[0] > sums.shape[1]:
        sums = sums.T
    # In sorted order, a value is added for each one below it and subtracted for each one above.
    weights = 2 * np.arange(sums.shape[1]) - (sums.shape[1] - 1)
    total = largest = 0.0
    for first in range(len(sums) - 1):
        strips = np.sort(sums[first + 1 :] - sums[first], axis=1)
        total += (strips * weights).sum()
        largest = max(largest, (strips[:, -1] - strips[:, 0]).max())
    return total, largest
