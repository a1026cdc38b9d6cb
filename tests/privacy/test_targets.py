import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.privacy.budget import Budget, BudgetError
from dpcomp.privacy.conversions import analytic_epsilon, analytic_sigma, epsilon_of_rho, rho_within
from dpcomp.privacy.guarantees import EpsilonDelta, Guarantee, Rho, for_each_of
from dpcomp.privacy.targets import PURE, Target, epsilon_for

ZCDP, APPROXIMATE = Guarantee.ZCDP, Guarantee.APPROXIMATE_DP


# OpenDP confirms each rho, and dp-accounting each sigma.
@pytest.mark.parametrize(
    ("epsilon", "delta", "rho", "sigma"),
    [
        (0.1, 1e-9, 0.0001771384472, 50.209818),
        (1, 1e-9, 0.01497305767, 5.495266),
        (1, 1e-6, 0.02435597036, 4.224679),
    ],
)
def test_conversions_have_the_known_values(epsilon, delta, rho, sigma):
    assert rho_within(epsilon, delta) == pytest.approx(rho, rel=1e-9)
    assert analytic_sigma(epsilon, delta) == pytest.approx(sigma, abs=5e-7)


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(-9, 9), st.floats(-30, -0.01))
def test_conversions_are_safe_at_any_level(log_epsilon, log_delta):
    epsilon, delta = 10**log_epsilon, 10**log_delta
    rho, sigma = rho_within(epsilon, delta), analytic_sigma(epsilon, delta)
    assert rho > 0
    assert epsilon_of_rho(rho, delta) == pytest.approx(epsilon, rel=1e-6, abs=1e-12)
    # The exact calibration never needs more noise than the way through zCDP.
    assert sigma <= (2 * rho) ** -0.5
    assert analytic_epsilon(sigma, delta) <= epsilon * (1 + 1e-3) + 1e-12


def test_each_target_gives_each_guarantee_its_allowance():
    with_delta, of_rho = Target(1e-6), Target(is_rho=True)
    assert [[each.admits(g) for g in Guarantee] for each in (PURE, with_delta, of_rho)] == [
        [True, False, False, False],
        [True, True, True, False],
        [True, True, False, False],
    ]
    assert with_delta.allowance(Guarantee.PURE_DP, 1.0) == 1
    assert with_delta.allowance(ZCDP, 1.0) == Rho(rho_within(1, 1e-6))
    assert with_delta.allowance(APPROXIMATE, 1.0) == EpsilonDelta(1, 1e-6)
    assert of_rho.allowance(Guarantee.PURE_DP, epsilon_for(0.125)) == 0.5
    assert of_rho.allowance(ZCDP, epsilon_for(0.1)) == Rho(0.1)


def test_a_group_shares_an_allowance():
    assert (for_each_of(4, 1.0), for_each_of(4, Rho(1))) == (0.25, Rho(1 / 16))
    each = for_each_of(4, EpsilonDelta(1, 1e-6))
    assert each.epsilon == 0.25
    assert each.delta == pytest.approx(1e-6 * math.expm1(0.25) / math.expm1(1))


def test_a_rho_cannot_be_taken_for_an_epsilon():
    with pytest.raises(BudgetError, match="has no ε"):
        Budget(Rho(0.5)).epsilon  # noqa: B018
