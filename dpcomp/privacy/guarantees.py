"""What an algorithm promises about its output, and how much of it one release may spend."""

import enum
import math
from dataclasses import dataclass
from typing import TypeAlias


class Guarantee(enum.Enum):
    PURE_DP = "ε-differential privacy"
    ZCDP = "ρ-zero-concentrated differential privacy (zCDP)"
    APPROXIMATE_DP = "(ε, δ)-differential privacy"
    NONE = "no privacy guarantee"

    @property
    def keyword(self) -> str:
        """In result rows and manifests: pure, zcdp, approximate or none."""
        return self.name.removesuffix("_DP").lower()

    @property
    def is_relaxed(self) -> bool:
        """Whether it is a guarantee, and a weaker one than pure ε."""
        return self in (Guarantee.ZCDP, Guarantee.APPROXIMATE_DP)


@dataclass(frozen=True)
class Rho:
    rho: float


@dataclass(frozen=True)
class EpsilonDelta:
    epsilon: float
    delta: float


Allowance: TypeAlias = float | Rho | EpsilonDelta
"""What a `Budget` is made from, in the terms of the algorithm's guarantee. A number is ε."""


def for_each_of(records: int, allowance: Allowance) -> Allowance:
    """What protects so many records together as `allowance` protects one: group privacy."""
    match allowance:
        case Rho(rho):
            return Rho(rho / records**2)
        case EpsilonDelta(epsilon, delta):
            each = epsilon / records
            # (e^each - 1) / (e^ε - 1), in a form that does not overflow.
            share = math.exp(each - epsilon) * math.expm1(-each) / math.expm1(-epsilon)
            return EpsilonDelta(each, max(delta * share, 1e-300))
    return allowance / records
