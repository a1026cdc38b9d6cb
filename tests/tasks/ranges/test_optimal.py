import math

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.algorithms.ranges.optimal import strategy
from dpcomp.tasks.ranges.baselines import lower_bound
from tests.tasks.ranges.support import query_matrix, ragged, release


def expected_error(workload):
    """The root mean squared error at ρ = ½, where the noise has variance one."""
    factors = strategy(workload)
    for factor in factors[::2]:
        assert np.linalg.norm(factor, axis=0) == pytest.approx(1, abs=1e-12)
    inverse = factors[1] if len(factors) == 2 else np.kron(factors[1], factors[3])
    return math.sqrt(np.square(query_matrix(workload) @ inverse).sum() / len(workload))


@pytest.mark.parametrize(("cells", "error", "bound"), [(64, 2.0999, 2.0401), (256, 2.5244, 2.4714)])
def test_prefix_has_the_known_optimum_and_lower_bound(cells, error, bound):
    workload = standard_workload("prefix", (cells,))
    assert expected_error(workload) == pytest.approx(error, abs=5e-5)
    assert lower_bound(workload) / math.sqrt(2) == pytest.approx(bound, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("random", (400,)), ("random", (9, 12)), ("cells-and-totals", (40, 30)), ("identity", (7,))],
)
def test_other_workloads_come_near_a_bound(name, shape):
    workload = standard_workload(name, shape)
    singular = np.linalg.svd(query_matrix(workload), compute_uv=False)
    bound = singular.sum() / math.sqrt(math.prod(shape) * len(workload))
    assert bound * (1 - 1e-9) <= expected_error(workload) <= 1.1 * bound


@pytest.mark.parametrize("shape", [(30,), (5, 6), (35, 33)])
def test_trials_have_that_error_times_the_analytic_scale(shape):
    x, workload = ragged(shape), standard_workload("random:queries=200", shape)
    estimates = release(registry.resolve("ranges", "optimal-analytic"), x, 1, range(400), workload)
    squares = np.square(workload.answer(estimates - x)).mean(axis=1)
    expected = (5.495266 * expected_error(workload)) ** 2
    assert abs(squares.mean() - expected) < 4 * squares.std() / math.sqrt(400)
