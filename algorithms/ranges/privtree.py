import itertools
import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.groups import release_groups
from dpcomp.algorithms.ranges.common.queries import Shape, Workload, running_sums
from dpcomp.privacy.accountant import Loss
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Flags, Floats, Ints, Noise, Stream
from dpcomp.privacy.tape import Step


@dataclass(frozen=True, kw_only=True)
class PrivTree(RangeAlgorithm):
    """PrivTree (Zhang, Xiao and Xie, SIGMOD 2016).

    A share of epsilon shapes the tree, of which only the decisions to split are revealed. A
    node's count is lowered by a fixed step for each level of depth, so the losses along a record's
    path form a geometric series whose sum does not depend on the tree's height. The rest of epsilon
    measures the leaves, and a record lies in one.
    """

    name = "privtree"
    summary = "Halves regions for as long as they hold many records, and measures the last ones."
    citation = "Zhang, Xiao and Xie, SIGMOD 2016"
    nanoseconds_per_cell = 120

    rho: float = parameter(0.5, "the tree's share of epsilon", low=0.01, high=0.99)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        shaping = budget.spend("tree", self.rho * budget.epsilon)
        counting = budget.spend_rest("leaves")
        sums = running_sums(x, x.ndim)
        estimates = []
        for stream in noise:
            leaves = _grow(sums, x.shape, shaping, stream)
            leaf_of_cell = leaves.spread(np.arange(len(leaves), dtype=np.float64)).astype(np.int64)
            estimates.append(release_groups(x, leaf_of_cell, counting, stream))
        return np.stack(estimates)


class _IsPositive:
    def __call__(self, noisy: Floats) -> Flags:
        return noisy > 0

    def loss(self, step: Step, other: Floats) -> Loss:
        """For the audit: the exact log ratio of these decisions' chances, on `other` values."""
        centres = np.stack([step.values, other]) / step.frame * np.where(step.result > 0, 1, -1)
        logs = np.where(centres < 0, centres - math.log(2), np.log1p(-np.exp(-abs(centres)) / 2))
        return Loss(signed=float((logs[0] - logs[1]).sum()))


def _grow(sums: Floats, shape: Shape, epsilon: float, stream: Stream) -> Workload:
    """The leaves, as ranges."""
    fan_out = 2 ** len(shape)
    scale = (2 * fan_out - 1) / ((fan_out - 1) * epsilon)
    step = scale * math.log(fan_out)
    lo, hi = np.zeros((1, len(shape)), dtype=np.int64), np.array([shape]) - 1
    leaf_lo, leaf_hi = [], []
    for depth in itertools.count():
        splits = (lo < hi).any(axis=1)
        counts = Workload(shape, lo[splits], hi[splits]).answer_from(sums)
        splits[splits] = stream.decide(
            np.maximum(counts - depth * step, -step), scale, _IsPositive()
        )
        leaf_lo.append(lo[~splits])
        leaf_hi.append(hi[~splits])
        if not splits.any():
            break
        lo, hi = _halve(lo[splits], hi[splits])
    return Workload(shape, np.concatenate(leaf_lo), np.concatenate(leaf_hi))


def _halve(lo: Ints, hi: Ints) -> tuple[Ints, Ints]:
    """Halve every axis that is longer than one cell."""
    for axis in range(lo.shape[1]):
        is_long = lo[:, axis] < hi[:, axis]
        upper_lo, upper_hi = lo[is_long], hi[is_long]
        upper_lo[:, axis] = (upper_lo[:, axis] + upper_hi[:, axis] + 1) // 2
        hi[is_long, axis] = upper_lo[:, axis] - 1
        lo, hi = np.concatenate([lo, upper_lo]), np.concatenate([hi, upper_hi])
    return lo, hi
