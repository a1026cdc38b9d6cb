"""Accounting under sequential composition, in which both ε and ρ add up."""

import math

from dpcomp.privacy.guarantees import Allowance, EpsilonDelta, Rho

_ROUNDING = 1e-12


class BudgetError(RuntimeError):
    """An algorithm asked for privacy that it does not have."""


class Budget:
    """The ε or the ρ that one release may spend, with a record of where it went."""

    def __init__(self, epsilon: Allowance | None) -> None:
        self.is_rho, self.delta = isinstance(epsilon, Rho), 0.0
        if isinstance(epsilon, EpsilonDelta):
            self.delta, epsilon = epsilon.delta, epsilon.epsilon
        total = epsilon.rho if isinstance(epsilon, Rho) else epsilon
        if total is None or not 0 < total < math.inf:
            raise BudgetError(f"{self.unit} must be positive and finite, not {total}")
        self.total = float(total)
        self.stages: dict[str, float] = {}

    @property
    def unit(self) -> str:
        return "rho" if self.is_rho else "epsilon"

    @property
    def epsilon(self) -> float:
        if self.is_rho:
            raise BudgetError("this budget is a ρ, and has no ε")
        return self.total

    @property
    def remaining(self) -> float:
        return self.total - math.fsum(self.stages.values())

    def spend(self, stage: str, epsilon: float) -> float:
        """Of a zCDP algorithm's budget, the amount is a ρ."""
        if stage in self.stages:
            raise BudgetError(f"the stage “{stage}” was paid for already")
        if not 0 < epsilon <= self.remaining + _ROUNDING * self.total:
            asked = f"{'ρ' if self.is_rho else 'ε'} = {epsilon}"
            raise BudgetError(f"“{stage}” asks for {asked}, and {self.remaining} is left")
        self.stages[stage] = epsilon
        return epsilon

    def spend_rest(self, stage: str) -> float:
        return self.spend(stage, self.remaining)
