import numpy as np
import pytest
from scipy import stats

from dpcomp.algorithms.resampling.kde import KERNELS, KdeResampler
from dpcomp.tasks.resampling.leakage import dapl, membership_auc

SPANS = np.array([10.0, 10.0])


def group(size=50, seed=0):
    return np.random.default_rng(seed).normal(0, [1, 3], (size, 2))


def test_widths_follow_silvermans_rule_and_a_constant_column_still_moves():
    points = group(64) * [1, 0]
    widths = KdeResampler(bandwidth=2).widths(points, SPANS)
    assert widths == pytest.approx([points[:, 0].std(ddof=1), 0.01 * 10])


@pytest.mark.parametrize(("kernel", "variance"), [("gaussian", 1), ("epanechnikov", 0.2)])
def test_each_kernel_moves_records_by_its_own_variance(kernel, variance):
    resampler, points = KdeResampler(kernel=kernel), np.zeros((3, 2))
    drawn = resampler.draw(points, SPANS, 20_000, np.random.default_rng(0))
    steps = drawn / resampler.widths(points, SPANS)
    assert steps.var(axis=0) == pytest.approx(variance, rel=0.03)
    assert (np.abs(steps).max() <= 1) == (kernel == "epanechnikov")


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_density_is_the_plain_mixture(kernel):
    resampler, points, probes = KdeResampler(kernel=kernel), group(), group(30, seed=1)
    widths = resampler.widths(points, SPANS)
    steps = (probes[:, None] - points) / widths
    heights = stats.norm.pdf(steps) if kernel == "gaussian" else 0.75 * (1 - steps**2).clip(0)
    expected = (heights / widths).prod(axis=2).mean(axis=1)
    assert np.exp(resampler.log_density(points, SPANS, probes)) == pytest.approx(expected)


def test_the_attack_finds_copies_and_not_strangers():
    members, outsiders, coins = group(500), group(500, seed=1), np.random.default_rng(0)
    assert membership_auc(members, members, outsiders, coins) == 1
    unrelated = membership_auc(group(500, seed=2), members, outsiders, coins)
    assert unrelated == pytest.approx(0.5, abs=0.06)


def test_dapl_rises_as_sites_get_smaller():
    resampler, coins = KdeResampler(kernel="gaussian"), np.random.default_rng(0)
    one, many = (dapl(resampler, group(400), sizes, SPANS, coins) for sizes in ([400], [10] * 40))
    assert 0 < one < many - 0.1 < 0.9
