from dataclasses import dataclass

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.trees import height, release_tree
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class H(RangeAlgorithm):
    """A binary tree of counts, made consistent (Hay, Rastogi, Miklau and Suciu, PVLDB 2010).

    Epsilon is shared equally among the levels, root included. A record lies in one node of each
    level, so the shares add up. Inference is post-processing.
    """

    name = "h"
    summary = "Measures a binary tree of ranges and reconciles its levels."
    citation = "Hay, Rastogi, Miklau and Suciu, PVLDB 2010"
    dimensions = (1,)
    nanoseconds_per_cell = 80

    branching: int = parameter(2, "children of a node", low=2, high=32)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        levels = height(x.size, self.branching) + 1
        epsilon = budget.spend_rest("tree")
        return release_tree(x, self.branching, [epsilon / levels] * levels, noise)
