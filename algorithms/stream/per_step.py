from dataclasses import dataclass

from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class PerStep(StreamAlgorithm):
    """The Laplace mechanism on each step's count (Dwork, McSherry, Nissim and Smith, TCC 2006).

    All of epsilon goes to the counts, of which a record changes one by one. Adding them up is
    post-processing.
    """

    name = "per-step"
    summary = "Adds noise to each step's count, and adds those up."
    citation = "Dwork, McSherry, Nissim and Smith, TCC 2006"
    nanoseconds_per_step = 20

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        noisy = AdditiveNoise.paid_from(budget, "steps").measure(noise, x)
        return windowed(noisy.cumsum(axis=1), window)


@dataclass(frozen=True, kw_only=True)
class PerStepGaussian(PerStep):
    """The Gaussian mechanism on each step's count (Bun and Steinke, TCC 2016).

    All of ρ goes to the counts, of which a record changes one by one.
    """

    name = "per-step-gaussian"
    summary = "Adds Gaussian noise to each step's count, and adds those up."
    citation = "Bun and Steinke, TCC 2016"
    guarantee = Guarantee.ZCDP
