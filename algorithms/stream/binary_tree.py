from dataclasses import dataclass

from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.algorithms.stream.common.dyadic import tree_totals
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class BinaryTree(StreamAlgorithm):
    """The binary tree (Dwork, Naor, Pitassi and Rothblum, STOC 2010; Chan, Shi and Song, 2011).

    Every interval of 1, 2, 4 or more steps is measured once it has ended. A record lies in one of
    each length, and the lengths share epsilon equally.
    """

    name = "binary-tree"
    summary = "Measures intervals of 1, 2, 4 and more steps, so that a total adds only a few."
    citation = "Dwork, Naor, Pitassi and Rothblum, STOC 2010; Chan, Shi and Song, TISSEC 2011"

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        additive = AdditiveNoise.paid_from(budget, "tree")
        return windowed(tree_totals(x, additive, noise, is_refined=False), window)


@dataclass(frozen=True, kw_only=True)
class BinaryTreeGaussian(BinaryTree):
    """The binary tree (Dwork, Naor, Pitassi and Rothblum, STOC 2010) with Gaussian noise.

    A record lies in one interval of each length, and the lengths share ρ equally.
    """

    name = "binary-tree-gaussian"
    summary = "Measures the binary tree's intervals with Gaussian noise."
    guarantee = Guarantee.ZCDP
