import numpy as np
import pytest
from scipy import stats

from dpcomp.bench.statistics import as_median, competitive_set, margin


def units(values):
    return dict(enumerate(values))


@pytest.mark.parametrize("count", [2, 5, 100])
def test_the_margin_is_half_the_t_interval(count):
    values = np.random.default_rng(count).exponential(size=count)
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert margin(units(values)) == pytest.approx((high - low) / 2)


def test_one_unit_has_no_margin():
    assert margin({0: 1.0}) is None


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("rivals", [1, 7])
@pytest.mark.parametrize("count", [3, 25])
def test_a_rival_drops_out_exactly_where_scipy_says(paired, rivals, count):
    rng = np.random.default_rng(0)
    best, rival = rng.normal(size=count), rng.normal(scale=3, size=count if paired else count + 4)
    test = stats.ttest_rel(rival, best) if paired else stats.ttest_ind(rival, best, equal_var=False)
    # Moved up by this much, the rival's interval just touches zero.
    limit = -test.confidence_interval(1 - 0.05 / rivals).low
    others = {f"far {number}": units(best + 1000) for number in range(rivals - 1)}
    for shift, expected in [(limit - 1e-6, {"best", "rival"}), (limit + 1e-6, {"best"})]:
        entries = {"best": units(best), "rival": units(rival + shift), **others}
        assert competitive_set(entries, "best", paired=paired) == expected


def test_pairs_are_matched_by_sample_and_the_unmatched_left_out():
    best = {0: 10.0, 1: 500.0, 2: 90.0, 3: 7.0}
    rival = {2: 91.1, 9: 0.0, 1: 500.9, 0: 11.0}
    assert competitive_set({"best": best, "rival": rival}, "best", paired=True) == {"best"}


@pytest.mark.parametrize("paired", [False, True])
def test_one_unit_separates_nothing(paired):
    entries = {"best": units([1.0, 1.1]), "rival": units([1000.0])}
    assert competitive_set(entries, "best", paired=paired) == {"best", "rival"}


@pytest.mark.parametrize("paired", [False, True])
def test_constant_scores_are_separated_unless_equal(paired):
    entries = {"best": units([1.0] * 3), "tied": units([1.0] * 3), "worse": units([2.0] * 3)}
    assert competitive_set(entries, "best", paired=paired) == {"best", "tied"}


def test_a_lone_entry_is_competitive():
    assert competitive_set({"only": units([1.0, 2.0])}, "only", paired=False) == {"only"}


def test_a_median_keeps_its_value_and_gets_an_interval_that_covers():
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        observed = as_median(errors := np.abs(rng.standard_cauchy(200)))
        assert observed.mean() == pytest.approx(np.median(errors))
        covered.append(abs(observed.mean() - 1) <= margin(dict(enumerate(observed))))
    assert 0.92 < np.mean(covered) < 0.98
