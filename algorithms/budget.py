"""Algorithms in other packages import these from here."""

from dpcomp.privacy.budget import Budget, BudgetError

__all__ = ["Budget", "BudgetError"]
