import numpy as np
import pytest

import dpcomp
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.baselines import lower_bound, sampling_error
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges


def matrix(workload):
    rows = np.zeros((len(workload), *workload.shape))
    for row, lo, hi in zip(rows, workload.lo, workload.hi, strict=True):
        row[tuple(map(slice, lo, hi + 1))] = 1
    return rows.reshape(len(workload), -1)


@pytest.mark.parametrize("shape", [(13,), (4, 5)])
@pytest.mark.parametrize("name", ["prefix", "identity", "all-ranges", "random:queries=30"])
def test_the_bound_is_that_of_the_singular_values(name, shape):
    workload = standard_workload(name, shape)
    dense = matrix(workload)
    expected = np.linalg.svd(dense, compute_uv=False).sum() * np.sqrt(2 / dense.size)
    assert lower_bound(workload) == pytest.approx(expected, rel=1e-6)


def test_identity_meets_the_bound_on_its_own_workload_and_nothing_passes_it():
    assert lower_bound(standard_workload("identity", (64,))) == pytest.approx(np.sqrt(2))
    run = dpcomp.run(np.ones(64, int), algorithms="identity,hb,hdmm,greedyh", epsilons=1)
    assert run["rmse_mean"].min() > lower_bound(standard_workload("prefix", (64,)))


def test_a_large_irregular_workload_has_no_bound():
    assert lower_bound(standard_workload("random", (4096,))) is None


def test_the_sampling_error_is_that_of_real_samples():
    counts = np.arange(20) ** 2
    problem = plan_ranges(RangeOptions(scale=500), RunContext(open_source(counts))).plan.problem
    shares = counts / counts.sum()
    samples = np.random.default_rng(0).multinomial(500, shares, 20_000)
    errors = (samples - 500 * shares) @ matrix(problem.workload).T
    assert sampling_error(problem) == pytest.approx(np.sqrt(np.mean(errors**2)), rel=0.02)
