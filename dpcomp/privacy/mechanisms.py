"""Laplace or Gaussian noise, whichever a budget pays for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from numpy.typing import ArrayLike

from dpcomp.privacy.budget import Budget
from dpcomp.privacy.conversions import analytic_sigma
from dpcomp.privacy.noise import Floats, Noise, Stream


@dataclass(frozen=True)
class AdditiveNoise:
    is_gaussian: bool
    precision: float
    """One over the scale that hides a change of one."""

    @classmethod
    def paid_from(cls, budget: Budget, stage: str) -> Self:
        """With all that is left: Laplace noise for ε, and Gaussian noise for ρ or (ε, δ)."""
        amount = budget.spend_rest(stage)
        if budget.is_rho:
            return cls(True, math.sqrt(2 * amount))
        return (
            cls(True, 1 / analytic_sigma(amount, budget.delta))
            if budget.delta
            else cls(False, amount)
        )

    @property
    def norm(self) -> int:
        """That in which sensitivity is measured."""
        return 2 if self.is_gaussian else 1

    @property
    def variance(self) -> float:
        return (1 if self.is_gaussian else 2) / self.precision**2

    def split(self, weights: Sequence[float]) -> list[Self]:
        """Parts that together cost as much as this, with precisions in these proportions."""
        unit = self.precision / sum(weight**self.norm for weight in weights) ** (1 / self.norm)
        return [replace(self, precision=unit * weight) for weight in weights]

    def measure(self, source: Noise | Stream, values: ArrayLike, changed: int = 1) -> Floats:
        """A record changes `changed` of the values, each by at most one."""
        scale = changed ** (1 / self.norm) / self.precision
        return (source.measure_gaussian if self.is_gaussian else source.measure)(values, scale)
