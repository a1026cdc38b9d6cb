"""The privacy check fails the algorithms that it should."""

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.base import PublicCountAlgorithm, RangeAlgorithm
from dpcomp.privacy.accountant import PrivacyError
from dpcomp.privacy.conversions import analytic_sigma
from dpcomp.privacy.guarantees import Guarantee
from tests.tasks.ranges.replay import check_privacy
from tests.tasks.ranges.support import ragged, usual_workload

X = np.array([3.0, 0.0, 20.0, 7.0, 1.0])


def check(body, base=RangeAlgorithm, claims=Guarantee.PURE_DP):
    class Suspect(base):
        name, guarantee = "suspect", claims

        def release(self, x, workload, budget, noise):
            return body(x, 1 / budget.spend_rest("all"), noise)

    return check_privacy(Suspect(), X, usual_workload(X.shape), epsilon=0.5)


def honest(x, scale, noise):
    return noise.measure(x, scale)


def too_little_noise(x, scale, noise):
    return noise.measure(x, 0.999 * scale)


def one_cell_with_too_little_noise(x, scale, noise):
    return noise.measure(x, scale * np.array([1, 1, 1, 1, 0.5]))


def spends_twice(x, scale, noise):
    return (noise.measure(x, scale) + noise.measure(x, scale)) / 2


def misjudges_sensitivity(x, scale, noise):
    return np.diff(noise.measure(x.cumsum(), scale), prepend=0)


def rescales_to_the_true_total(x, scale, noise):
    estimates = noise.measure(x, scale)
    return estimates + (x.sum() - estimates.sum(axis=1, keepdims=True)) / x.size


def keeps_empty_cells_empty(x, scale, noise):
    return noise.measure(x, scale) * (x > 0)


def peeks_at_a_distant_threshold(x, scale, noise):
    return noise.measure(x, scale) + (x.max() > 25)


def scales_noise_by_the_data(x, scale, noise):
    return noise.measure(x, scale * (1 + x.max()))


def measures_occupied_cells(x, scale, noise):
    return noise.measure(x[x > 0], scale)[:, :1] * np.ones(x.size)


def stops_early(x, scale, noise):
    estimates = noise.measure(x, 2 * scale)
    if x[1] == 0:
        noise.measure(x, 2 * scale)
    return estimates


def goes_on_longer(x, scale, noise):
    estimates = noise.measure(x, 2 * scale)
    if x[1] > 0:
        noise.measure(x, 2 * scale)
    return estimates


def picks_too_sharply(x, scale, noise):
    return np.array([np.eye(x.size)[stream.pick(-3 * abs(x - 7) / scale)] for stream in noise])


def picks_among_occupied_cells(x, scale, noise):
    return np.array([np.eye(x.size)[stream.pick(x[x > 0] / scale / 2)] for stream in noise])


def draws_from_the_coins(x, scale, noise):
    return np.array([x + stream.coins.laplace(0, scale, x.size) for stream in noise])


def gaussian(x, scale, noise):
    return noise.measure_gaussian(x, 1000 * scale)


def hides_the_data_in_a_rule(x, scale, noise):
    return np.array([stream.decide(x, scale, lambda noisy: noisy + x) for stream in noise])


@pytest.mark.parametrize("base", [RangeAlgorithm, PublicCountAlgorithm])
def test_the_laplace_mechanism_loses_exactly_what_is_allowed(base):
    assert check(honest, base) == pytest.approx(1)


@pytest.mark.parametrize("base", [RangeAlgorithm, PublicCountAlgorithm])
@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (too_little_noise, "loses"),
        (one_cell_with_too_little_noise, "loses"),
        (spends_twice, "loses"),
        (misjudges_sensitivity, "loses"),
        (keeps_empty_cells_empty, "around the noise"),
        (peeks_at_a_distant_threshold, "around the noise"),
        (scales_noise_by_the_data, "shape or scale"),
        (measures_occupied_cells, "shape or scale"),
        (stops_early, "which steps"),
        (goes_on_longer, "which steps"),
        (picks_too_sharply, "loses"),
        (picks_among_occupied_cells, "which options"),
        (draws_from_the_coins, "around the noise"),
        (gaussian, "Gaussian noise at line .* of test_replay.py"),
        (hides_the_data_in_a_rule, "around the noise"),
    ],
)
def test_a_broken_algorithm_is_caught(body, fault, base):
    with pytest.raises(PrivacyError, match=fault):
        check(body, base)


def test_the_true_total_may_be_used_only_if_declared_public():
    assert check(rescales_to_the_true_total, PublicCountAlgorithm) == pytest.approx(1)
    with pytest.raises(PrivacyError, match="around the noise"):
        check(rescales_to_the_true_total)


@pytest.mark.parametrize("name", ["efpa-dpbench", "sf-dpbench"])
def test_the_original_forms_show_true_values(name):
    x = ragged((64,))
    with pytest.raises(PrivacyError, match="around the noise"):
        check_privacy(registry.resolve("ranges", name), x, usual_workload(x.shape), epsilon=1)


@pytest.mark.parametrize("base", [RangeAlgorithm, PublicCountAlgorithm])
@pytest.mark.parametrize(
    "body",
    [
        lambda x, rho, noise: noise.measure_gaussian(x, (2 * rho) ** -0.5),
        lambda x, rho, noise: noise.measure(x, (2 * rho) ** -0.5),
        lambda x, rho, noise: sum(noise.measure_gaussian(x, rho**-0.5) for _ in range(2)),
    ],
    ids=["gaussian", "laplace", "two halves"],
)
def test_rho_is_added_up_exactly(body, base):
    def spending(factor):
        return lambda x, scale, noise: body(x, factor / scale, noise)

    # A move changes two cells, which costs twice rho where a group of two may cost four times.
    room = 2 if base is PublicCountAlgorithm else 1
    assert check(spending(1), base, Guarantee.ZCDP) == pytest.approx(1 / room)
    with pytest.raises(PrivacyError, match="loses ρ"):
        check(spending(1.001 * room), base, Guarantee.ZCDP)


def test_a_choice_costs_an_eighth_of_its_squared_range():
    def choosing(x, scale, noise):
        return np.array([np.eye(x.size)[stream.pick(x * (8 / scale) ** 0.5)] for stream in noise])

    assert check(choosing, claims=Guarantee.ZCDP) == pytest.approx(1)


def test_gaussian_noise_with_a_delta_is_held_to_the_analytic_scale():
    def scaled(factor):
        return lambda x, _, noise: noise.measure_gaussian(x, factor * analytic_sigma(0.5, 1e-9))

    assert check(scaled(1), claims=Guarantee.APPROXIMATE_DP) == pytest.approx(1)
    with pytest.raises(PrivacyError, match="loses ε"):
        check(scaled(0.999), claims=Guarantee.APPROXIMATE_DP)
