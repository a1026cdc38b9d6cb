"""Linear algorithms against their expected squared error, worked out with dense matrices."""

import functools
import math

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.queries import AllRanges
from dpcomp.algorithms.ranges.hb import best_branching
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Rho
from dpcomp.privacy.noise import Noise, Stream
from tests.tasks.ranges.support import query_matrix, ragged, release

EPSILON = 0.4


def blocks(cells, width):
    """A row for each block of `width` cells."""
    return (np.arange(cells) // width == np.arange(-(-cells // width))[:, None]).astype(float)


def product(matrices):
    return functools.reduce(np.kron, matrices)


def tree(padded, branching, shares):
    """Levels from the leaves up, each weighted by its share of epsilon."""
    return padded, np.vstack(
        [
            share / sum(shares) * product(blocks(side, branching**level) for side in padded)
            for level, share in enumerate(shares)
        ]
    )


def haar(cells):
    if cells == 1:
        return np.ones((1, 1))
    return np.vstack([np.kron(haar(cells // 2), [1, 1]), np.kron(np.eye(cells // 2), [1, -1])])


def wavelet(*padded):
    matrix = product(map(haar, padded))
    return padded, matrix / np.abs(matrix).sum(axis=0).max()


def flat(*shape):
    return shape, np.eye(math.prod(shape))


def geometric(levels):
    return [2 ** (depth / 3) for depth in reversed(range(levels))]


# The label and the data's shape, then the padded shape and the strategy matrix over it.
CASES = [
    ("identity", (9,), flat(9)),
    ("identity", (3, 4), flat(3, 4)),
    ("h", (1,), flat(1)),
    ("h", (16,), tree((16,), 2, [1] * 5)),
    ("h", (11,), tree((16,), 2, [1] * 5)),
    ("h:branching=3", (20,), tree((27,), 3, [1] * 4)),
    ("hb", (20,), flat(20)),
    ("hb", (220,), tree((225,), 15, [1, 1])),
    ("hb", (5, 5), flat(5, 5)),
    ("hb", (4, 25), tree((5, 25), 5, [1, 1])),
    ("privelet", (16,), flat(16)),
    ("privelet", (17,), wavelet(32)),
    ("privelet", (4, 4), wavelet(4, 4)),
    ("privelet", (3, 7), wavelet(4, 8)),
    ("quadtree", (8, 8), tree((8, 8), 2, geometric(4))),
    ("quadtree", (5, 7), tree((8, 8), 2, geometric(4))),
    ("quadtree", (2, 8), tree((2, 8), 2, geometric(4))),
    ("uniform", (9,), ((9,), blocks(9, 9))),
    ("uniform", (3, 4), ((3, 4), blocks(12, 12))),
    ("partition", (12,), ((12,), blocks(12, 4))),
    ("partition:width=5", (13,), ((13,), blocks(13, 5))),
    ("partition:width=50", (13,), ((13,), blocks(13, 13))),
]
each_case = pytest.mark.parametrize(
    ("label", "shape", "strategy"), CASES, ids=[f"{label}-{shape}" for label, shape, _ in CASES]
)


def theory(x, padded, matrix):
    """The mean and covariance of the least-squares estimate from `matrix @ x + Lap(1/ε)`."""
    assert np.abs(matrix).sum(axis=0).max() == pytest.approx(1)
    real = np.arange(matrix.shape[1]).reshape(padded)[tuple(map(slice, x.shape))].ravel()
    inverse = np.linalg.pinv(matrix)[real]
    return inverse @ matrix[:, real] @ x.ravel(), 2 / EPSILON**2 * inverse @ inverse.T


class Impulse(Stream):
    """Noise that is one standard deviation in the draw with this number, and zero elsewhere."""

    def __init__(self, draw):
        self.draw, self.drawn = draw, 0

    def measure(self, values, scale):
        draws = self.drawn + np.arange(np.size(values)).reshape(np.shape(values))
        self.drawn += draws.size
        return values + math.sqrt(2) * scale * (draws == self.draw)

    def measure_gaussian(self, values, sigma):
        return self.measure(values, sigma / math.sqrt(2))


@pytest.mark.parametrize(
    ("label", "shape", "strategy"),
    [case for case in CASES if not case[0].startswith(("uniform", "partition"))],
)
def test_a_gaussian_form_has_the_same_measurements_at_l2_sensitivity(label, shape, strategy):
    (padded, matrix), x, rho = strategy, ragged(shape), 0.3
    streams = [Impulse(draw) for draw in range(-1, len(matrix))]
    name, colon, parameters = label.partition(":")
    algorithm = registry.resolve("ranges", f"{name}-gaussian{colon}{parameters}")
    estimates = algorithm.release(x, AllRanges(shape), Budget(Rho(rho)), Noise(streams))
    noiseless, *others = estimates.reshape(len(streams), -1)
    responses = np.array(others) - noiseless

    variance = np.square(matrix).sum(axis=0).max() / (2 * rho)
    covariance = theory(x, padded, matrix)[1] * variance * EPSILON**2 / 2
    np.testing.assert_allclose(noiseless, x.ravel(), atol=1e-8)
    np.testing.assert_allclose(responses.T @ responses, covariance, atol=1e-8)


@each_case
def test_bias_and_covariance_are_exactly_those_of_least_squares(label, shape, strategy):
    x, draws = ragged(shape), len(strategy[1])
    streams = [Impulse(draw) for draw in range(-1, draws)]
    algorithm = registry.resolve("ranges", label)
    estimates = algorithm.release(x, AllRanges(shape), Budget(EPSILON), Noise(streams))
    noiseless, *others = estimates.reshape(len(streams), -1)
    responses = np.array(others) - noiseless

    mean, covariance = theory(x, *strategy)
    assert streams[0].drawn == draws
    np.testing.assert_allclose(noiseless, mean, atol=1e-8)
    np.testing.assert_allclose(responses.T @ responses, covariance, atol=1e-8)


@each_case
def test_real_trials_have_the_expected_squared_error(label, shape, strategy):
    # Small counts, or the bias would hide the variance.
    x, trials = ragged(shape) % 3, 1000
    queries = query_matrix(AllRanges(shape))
    gram = queries.T @ queries
    mean, covariance = theory(x, *strategy)
    bias = mean - x.ravel()
    expected = bias @ gram @ bias + np.trace(gram @ covariance)

    estimates = release(registry.resolve("ranges", label), x, EPSILON, range(trials))
    errors = (estimates - x).reshape(trials, -1)
    squared = (errors @ gram * errors).sum(axis=1)
    assert abs(squared.mean() - expected) < 4 * squared.std(ddof=1) / math.sqrt(trials)


def test_hb_branches_as_published():
    lines = [best_branching((side,)) for side in (128, 256, 512, 1024, 2048, 4096)]
    assert lines == [128, 16, 23, 32, 46, 16]
    assert [best_branching((side, side)) for side in (32, 64, 128, 256)] == [6, 8, 12, 7]


def test_hb_branches_as_a_full_search_would():
    for side in [*range(2, 260), 1000, 3125, 5000]:
        heights = {b: next(h for h in range(14) if b**h >= side) for b in range(2, side + 1)}
        line = {b: 3 * (b - 1) * h**3 - 2 * (b + 1) * h**2 for b, h in heights.items()}
        grid = {b: b * h**2 for b, h in heights.items()}
        assert best_branching((side,)) == min(line, key=line.get)
        assert best_branching((2, side)) == min(grid, key=grid.get)
