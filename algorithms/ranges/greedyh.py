from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.greedy_tree import GreedyTree, greedy_tree
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class GreedyH(RangeAlgorithm):
    """A binary tree weighted for the workload (Li, Hay and Miklau, PVLDB 2014).

    All of epsilon goes to the nodes. Their shares depend on the workload alone and add up to one
    on every path to a leaf, and a record lies in the nodes of one such path.
    """

    name = "greedyh"
    summary = "Measures a binary tree, spending most on the ranges that the workload needs."
    citation = "Li, Hay and Miklau, PVLDB 2014"
    dimensions = (1,)
    nanoseconds_per_cell = 70
    large_domain_factor = 4
    is_compiled = True

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        tree, epsilon = _strategy(workload), budget.spend_rest("tree")
        return np.stack([tree.release(x, epsilon, stream) for stream in noise])


@prepared
def _strategy(workload: Workload) -> GreedyTree:
    return greedy_tree(workload.listed, np.arange(workload.shape[0] + 1))
