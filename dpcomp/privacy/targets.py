"""The kind of privacy that an experiment asks for, and what each algorithm may spend to meet it."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from dpcomp.privacy.conversions import rho_within
from dpcomp.privacy.guarantees import Allowance, EpsilonDelta, Guarantee, Rho

USUAL_DELTA = 1e-9
"""On leaderboards, in audits, and wherever an algorithm needs a δ and was given none."""


@dataclass(frozen=True)
class Target:
    """Pure ε, or ε with a `delta`, or ρ.

    A level of any target is held as an epsilon: the one at which pure algorithms run. So they
    share their trials among targets.
    """

    delta: float = 0.0
    is_rho: bool = False

    @property
    def guarantee(self) -> Guarantee:
        if self.is_rho:
            return Guarantee.ZCDP
        return Guarantee.APPROXIMATE_DP if self.delta else Guarantee.PURE_DP

    def admits(self, guarantee: Guarantee) -> bool:
        if guarantee is Guarantee.ZCDP:
            return self != PURE
        return guarantee in (Guarantee.PURE_DP, self.guarantee)

    def objection(self, guarantee: Guarantee) -> str | None:
        """Why an algorithm with this guarantee cannot be ranked, if it cannot."""
        if self.admits(guarantee):
            return None
        if not guarantee.is_relaxed:
            return f"it does not give {self.guarantee.value}"
        return f"it gives {guarantee.value}, which is weaker than is asked for. Give a δ to rank it"

    def as_met_by(self, guarantee: Guarantee) -> "Target":
        """What an algorithm's trials depend on. One that is not admitted runs at the usual δ."""
        if not guarantee.is_relaxed:
            return PURE
        return self if self.admits(guarantee) else Target(USUAL_DELTA)

    def allowance(self, guarantee: Guarantee, epsilon: float) -> Allowance:
        met = self.as_met_by(guarantee)
        if guarantee is Guarantee.ZCDP:
            return Rho(met.level(epsilon) if met.is_rho else rho_within(epsilon, met.delta))
        return EpsilonDelta(epsilon, met.delta) if met.delta else epsilon

    @property
    def symbol(self) -> str:
        return "ρ" if self.is_rho else "ε"

    @property
    def name(self) -> str:
        return "Rho (ρ)" if self.is_rho else "Epsilon (ε)"

    def level(self, epsilon: float) -> float:
        """The number that the user gave."""
        return _rounded(epsilon**2 / 2) if self.is_rho else epsilon

    def words(self, epsilon: float) -> str:
        with_delta = f", δ = {self.delta:g}" if self.delta else ""
        return f"{self.symbol} = {self.level(epsilon):g}{with_delta}"

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


PURE = Target()


def epsilon_for(rho: float) -> float:
    """The greatest ε whose pure guarantee gives this ρ."""
    return math.sqrt(2 * _rounded(rho))


def _rounded(rho: float) -> float:
    """So that ρ comes back the same from its epsilon."""
    return float(f"{rho:.12g}")
