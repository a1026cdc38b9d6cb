"""Accounting for epsilon under sequential composition."""

import math

_ROUNDING = 1e-12


class BudgetError(RuntimeError):
    """An algorithm asked for epsilon that it does not have."""


class Budget:
    """The epsilon that one release may spend, with a record of where it went."""

    def __init__(self, epsilon: float | None) -> None:
        if epsilon is None or not 0 < epsilon < math.inf:
            raise BudgetError(f"epsilon must be positive and finite, not {epsilon}")
        self.epsilon = float(epsilon)
        self.stages: dict[str, float] = {}

    @property
    def remaining(self) -> float:
        return self.epsilon - math.fsum(self.stages.values())

    def spend(self, stage: str, epsilon: float) -> float:
        if stage in self.stages:
            raise BudgetError(f"the stage “{stage}” was paid for already")
        if not 0 < epsilon <= self.remaining + _ROUNDING * self.epsilon:
            raise BudgetError(f"“{stage}” asks for ε = {epsilon}, and {self.remaining} is left")
        self.stages[stage] = epsilon
        return epsilon

    def spend_rest(self, stage: str) -> float:
        return self.spend(stage, self.remaining)
