import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.privacy.budget import Budget, BudgetError

IMPOSSIBLE = [0.0, -1.0, math.nan, math.inf]


@pytest.mark.parametrize("epsilon", IMPOSSIBLE)
def test_an_impossible_epsilon_is_refused_by_name(epsilon):
    with pytest.raises(BudgetError, match=f"epsilon .* not {epsilon}"):
        Budget(epsilon)


def test_stages_are_recorded():
    budget = Budget(2.0)
    assert (budget.spend("shape", 0.5), budget.spend_rest("counts")) == (0.5, 1.5)
    assert budget.stages == {"shape": 0.5, "counts": 1.5}
    assert budget.remaining == 0


@pytest.mark.parametrize("epsilon", [*IMPOSSIBLE, 0.500001])
def test_a_refused_stage_costs_nothing(epsilon):
    budget = Budget(1.0)
    budget.spend("shape", 0.5)
    with pytest.raises(BudgetError, match="counts"):
        budget.spend("counts", epsilon)
    assert budget.stages == {"shape": 0.5}


def test_a_stage_is_paid_for_once():
    budget = Budget(1.0)
    budget.spend("shape", 0.25)
    with pytest.raises(BudgetError, match="already"):
        budget.spend("shape", 0.25)


def test_nothing_follows_the_rest():
    budget = Budget(1.0)
    budget.spend_rest("counts")
    with pytest.raises(BudgetError):
        budget.spend_rest("more")


@settings(derandomize=True, deadline=None, database=None)
@given(epsilon=st.floats(1e-15, 1e6), stages=st.integers(1, 50))
def test_equal_shares_fit_despite_rounding_and_no_more_does(epsilon, stages):
    budget = Budget(epsilon)
    for stage in range(stages):
        budget.spend(str(stage), epsilon / stages)
    with pytest.raises(BudgetError):
        budget.spend("more", 1e-9 * epsilon)
