from dataclasses import dataclass

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.trees import height, release_tree
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class QuadTree(RangeAlgorithm):
    """A full quadtree (Cormode, Procopiuc, Srivastava, Shen and Yu, ICDE 2012).

    Each level gets 2^(1/3) times the epsilon of the level above it. The tree's shape is fixed and
    a record lies in one node of each level, so the shares add up. Inference is post-processing.
    """

    name = "quadtree"
    summary = "Measures quarters within quarters, spending most on the smallest."
    citation = "Cormode, Procopiuc, Srivastava, Shen and Yu, ICDE 2012"
    dimensions = (2,)
    nanoseconds_per_cell = 50

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        weights = [2 ** (-level / 3) for level in range(height(max(x.shape), 2) + 1)]
        return release_tree(x, 2, AdditiveNoise.paid_from(budget, "tree").split(weights), noise)


@dataclass(frozen=True, kw_only=True)
class QuadTreeGaussian(QuadTree):
    """The quadtree (Cormode, Procopiuc, Srivastava, Shen and Yu, ICDE 2012) with Gaussian noise.

    The levels' noise has the same proportions as in `QuadTree`. A record changes one node of each
    level by one, and the levels' shares of ρ add up to all of it.
    """

    name = "quadtree-gaussian"
    summary = "Measures quarters within quarters with Gaussian noise."
    guarantee = Guarantee.ZCDP
