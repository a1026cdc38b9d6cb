from dataclasses import dataclass

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Identity(RangeAlgorithm):
    """The Laplace mechanism on every cell (Dwork, McSherry, Nissim and Smith, TCC 2006).

    All of epsilon goes to the cells. One record changes one cell by one, so noise of scale 1/ε
    makes them private.
    """

    name = "identity"
    summary = "Adds noise to every cell."
    citation = "Dwork, McSherry, Nissim and Smith, TCC 2006"
    nanoseconds_per_cell = 12

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        return AdditiveNoise.paid_from(budget, "cells").measure(noise, x)


@dataclass(frozen=True, kw_only=True)
class IdentityGaussian(Identity):
    """The Gaussian mechanism on every cell (Bun and Steinke, TCC 2016).

    All of ρ goes to the cells. One record changes one cell by one, so noise of variance 1/(2ρ)
    gives ρ-zCDP.
    """

    name = "identity-gaussian"
    summary = "Adds Gaussian noise to every cell."
    citation = "Bun and Steinke, TCC 2016"
    guarantee = Guarantee.ZCDP


@dataclass(frozen=True, kw_only=True)
class IdentityAnalytic(Identity):
    """The analytic Gaussian mechanism on every cell (Balle and Wang, ICML 2018).

    All of ε and δ go to the cells. One record changes one cell by one, and the noise is the least
    for which that change gives exactly (ε, δ).
    """

    name = "identity-analytic"
    summary = "Adds to every cell the least Gaussian noise that gives (ε, δ)."
    citation = "Balle and Wang, ICML 2018"
    guarantee = Guarantee.APPROXIMATE_DP
