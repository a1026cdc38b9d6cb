import numpy as np
import pytest
from scipy import stats

from dpcomp.privacy.noise import Stream
from tests.tasks.ranges.support import noise


def test_noise_is_laplace_at_each_values_own_scale():
    values, scales = np.tile([5.0, -40.0], (20_000, 1)), np.array([0.5, 30.0])
    measured = Stream(np.random.default_rng(0)).measure(values, scales)
    for column, centre, scale in zip(measured.T, values[0], scales, strict=True):
        assert stats.kstest(column, stats.laplace(centre, scale).cdf).pvalue > 0.001


def test_no_draw_is_shared_between_cells_measurements_or_trials():
    trials = noise(range(3))
    draws = np.array([trials.measure(np.zeros((4, 5)), 1.0) for _ in range(2)])
    assert draws.shape == (2, 3, 4, 5)
    assert len(np.unique(draws)) == draws.size


def test_values_cannot_share_one_draw():
    with pytest.raises(ValueError, match="broadcast"):
        Stream(np.random.default_rng(0)).measure(7.0, np.ones(5))


def test_picks_are_in_proportion_to_the_exponential_of_their_scores():
    stream, scores = Stream(np.random.default_rng(0)), np.log([1, 2, 5]) + 1e4
    runs = np.concatenate([[-3e4], scores[::-1], np.tile(scores, 4000)])
    each = stream.pick_each(runs, np.array([0, *range(1, len(runs), 3)]))
    assert each[0] == 0
    for picks in ([stream.pick(scores) for _ in range(4000)], each[2:]):
        assert stats.chisquare(np.bincount(picks), [500, 1000, 2500]).pvalue > 0.001
