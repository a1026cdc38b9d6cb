import math

import numpy as np
import pytest
from scipy.optimize import check_grad

from dpcomp.algorithms.ranges.common import p_identity
from dpcomp.algorithms.ranges.common.grams import all_ranges_gram
from dpcomp.algorithms.ranges.common.queries import AllRanges
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.algorithms.ranges.hdmm import MAX_SIDE, Hdmm, strategy
from tests.tasks.ranges.support import query_matrix, ragged, release


def expected_rmse(workload, epsilon):
    """From the strategy's dense matrix, and not from the optimiser's own figure."""
    matrix = np.ones((1, 1))
    for theta in strategy(workload, Hdmm().steps):
        matrix = np.kron(matrix, p_identity.answer(theta, np.eye(theta.shape[1])))
    assert np.abs(matrix).sum(axis=0) == pytest.approx(1)
    queries = query_matrix(workload)
    total = np.trace(queries.T @ queries @ np.linalg.inv(matrix.T @ matrix))
    return math.sqrt(2 * total / len(workload)) / epsilon


def test_all_ranges_over_256_cells_come_near_the_published_error():
    # The authors report 5.74, and no strategy can go below 2.88.
    assert 2.88 < expected_rmse(AllRanges((256,)), 1.414) <= 5.9


@pytest.mark.parametrize(("label", "shape"), [("prefix", (100,)), ("random", (70, 6))])
def test_trials_have_the_expected_error_which_is_below_that_of_identity(label, shape):
    workload, x = standard_workload(label, shape), ragged(shape)
    errors = workload.answer(release(Hdmm(), x, 1.0, range(600), workload) - x)
    squared, expected = np.square(errors).mean(axis=1), expected_rmse(workload, 1.0) ** 2
    assert abs(squared.mean() - expected) < 4 * squared.std() / math.sqrt(len(squared))
    assert expected < 2 * workload.answer(np.ones(shape)).mean()


def test_the_gradient_is_that_of_the_error():
    gram, start = all_ranges_gram(9), np.random.default_rng(0).random(18)

    def at(flat):
        return p_identity.error_and_gradient(flat.reshape(2, 9), gram)

    mismatch = check_grad(lambda flat: at(flat)[0], lambda flat: at(flat)[1].ravel(), start)
    assert mismatch < 1e-5 * np.linalg.norm(at(start)[1])


def test_a_longer_axis_is_declined_with_the_limit():
    assert Hdmm().declines(AllRanges((MAX_SIDE, MAX_SIDE))) is None
    assert "1,024" in Hdmm().declines(AllRanges((2, MAX_SIDE + 1)))
