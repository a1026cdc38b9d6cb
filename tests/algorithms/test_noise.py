import numpy as np
from scipy import stats

from dpcomp.algorithms.noise import Stream
from tests.algorithms.support import noise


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
