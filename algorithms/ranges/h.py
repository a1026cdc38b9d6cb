from dataclasses import dataclass

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.trees import height, release_tree
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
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
        shares = AdditiveNoise.paid_from(budget, "tree").split([1] * levels)
        return release_tree(x, self.branching, shares, noise)


@dataclass(frozen=True, kw_only=True)
class HGaussian(H):
    """H's tree (Hay, Rastogi, Miklau and Suciu, PVLDB 2010) with Gaussian noise.

    The levels share ρ equally. A record changes one node of each level by one, so the shares add
    up. Inference is post-processing.
    """

    name = "h-gaussian"
    summary = "Measures a binary tree of ranges with Gaussian noise."
    guarantee = Guarantee.ZCDP
