from dataclasses import dataclass

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Shape, Workload
from dpcomp.algorithms.ranges.common.trees import height, release_tree
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class HB(RangeAlgorithm):
    """A tree whose branching suits the domain (Qardaji, Yang and Li, PVLDB 2013).

    Epsilon is shared equally among the levels below the root, and a record lies in one node of
    each. The branching depends on the domain's size alone. DPBench's code also measures the root
    in 1D, which is private but wasteful.
    """

    name = "hb"
    summary = "Measures a tree of ranges whose branching is tuned to the domain's size."
    citation = "Qardaji, Yang and Li, PVLDB 2013"

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        branching = best_branching(x.shape)
        levels = max(1, height(max(x.shape), branching))
        shares = AdditiveNoise.paid_from(budget, "tree").split([1] * levels)
        return release_tree(x, branching, shares, noise)


@dataclass(frozen=True, kw_only=True)
class HBGaussian(HB):
    """HB's tree (Qardaji, Yang and Li, PVLDB 2013) with Gaussian noise.

    The levels below the root share ρ equally. A record changes one node of each by one, so the
    shares add up. The branching depends on the domain's size alone.
    """

    name = "hb-gaussian"
    summary = "Measures hb's tree of ranges with Gaussian noise."
    guarantee = Guarantee.ZCDP


def best_branching(shape: Shape) -> int:
    """The smallest branching that minimises the paper's estimate of a range's variance."""
    side = max(2, *shape)

    def variance(branching: int) -> int:
        levels = height(side, branching)
        if len(shape) == 1:
            return 3 * (branching - 1) * levels**3 - 2 * (branching + 1) * levels**2
        return branching * levels**2

    # At one height the variance grows with the branching, so only the least can win. It is the
    # side's root rounded up, and trying both neighbours absorbs the root's rounding error.
    roots = [round(side ** (1 / levels)) for levels in range(1, height(side, 2) + 1)]
    return min(sorted({max(2, root + up) for root in roots for up in (0, 1)}), key=variance)
