from dataclasses import dataclass

from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.algorithms.stream.common.dyadic import tree_totals
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Honaker(StreamAlgorithm):
    """The binary tree, with each interval estimated from below (Honaker, TPDP 2015).

    A record lies in one interval of each length, and the lengths share epsilon equally. Combining
    an interval with those inside it is post-processing.
    """

    name = "honaker"
    summary = "Measures the binary tree, and improves each interval with those inside it."
    citation = "Honaker, TPDP 2015"

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        additive = AdditiveNoise.paid_from(budget, "tree")
        return windowed(tree_totals(x, additive, noise, is_refined=True), window)


@dataclass(frozen=True, kw_only=True)
class HonakerGaussian(Honaker):
    """Honaker's tree (TPDP 2015) with Gaussian noise.

    A record lies in one interval of each length, and the lengths share ρ equally.
    """

    name = "honaker-gaussian"
    summary = "Measures Honaker's tree with Gaussian noise."
    guarantee = Guarantee.ZCDP
