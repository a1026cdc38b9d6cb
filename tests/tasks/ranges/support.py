"""Short ways to run an algorithm in a test."""

import numpy as np

from dpcomp.algorithms.ranges.common.workloads import default_workload, standard_workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Noise, Stream
from dpcomp.privacy.targets import PURE


def noise(trials):
    return Noise(Stream(np.random.default_rng(trial)) for trial in trials)


def usual_workload(shape):
    label = "random:queries=40" if len(shape) > 1 else default_workload(shape)
    return standard_workload(label, shape)


def ragged(shape, seed=0):
    """Counts with empty cells, small ones and peaks."""
    return np.random.default_rng(seed).lognormal(1, 2, shape) // 1


def release(algorithm, x, epsilon=1.0, trials=(0, 1), workload=None):
    workload = workload or usual_workload(x.shape)
    return algorithm.release(
        x, workload, Budget(PURE.allowance(algorithm.guarantee, epsilon)), noise(trials)
    )


def query_matrix(workload):
    """One row of zeros and ones for each query, built without running sums."""
    matrix = np.zeros((len(workload), *workload.shape))
    for row, lo, hi in zip(matrix, workload.lo, workload.hi, strict=True):
        row[tuple(map(slice, lo, hi + 1))] = 1
    return matrix.reshape(len(workload), -1)
