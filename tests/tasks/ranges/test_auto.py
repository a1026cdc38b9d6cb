"""The audits test `auto`'s privacy with all built-ins. These test what is its own."""

import numpy as np
import pytest

import dpcomp
from dpcomp.algorithms.ranges.auto import Auto, AutoGaussian, _Growth
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Stream

SHAPES = [(1,), (33,), (1000,), (1, 70), (13, 40), (200, 3)]


def counts_of(shape, records, spread):
    rng = np.random.default_rng(0)
    weights = rng.lognormal(0, spread, shape)
    return rng.multinomial(records, (weights / weights.sum()).ravel()).reshape(shape)


@pytest.mark.parametrize("is_gaussian", [False, True])
@pytest.mark.parametrize("workload", ["prefix", "identity"])
@pytest.mark.parametrize(("records", "spread"), [(0, 0), (500, 0), (10**4, 3), (10**8, 1)])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_cell_pays_exactly_the_budget(shape, records, spread, workload, is_gaussian):
    noise, x = AdditiveNoise(is_gaussian, 0.1), counts_of(shape, records, spread).astype(float)
    tree = _Growth(noise, standard_workload(workload, shape), x).measured(
        Stream(np.random.default_rng(1))
    )
    paid = sum(
        tree.ranges(boxes).spread((1 / (noise.precision * scales)) ** noise.norm)
        for boxes, _, scales in tree.measurements
    )
    assert paid == pytest.approx(np.ones(shape))


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_a_strong_signal_is_measured_cell_by_cell(shape):
    rows = dpcomp.run(
        counts_of(shape, 10**7, 1), algorithms="auto,identity", workload="identity", epsilons=1
    )
    auto, identity = rows.rmse_mean
    assert auto < 1.3 * identity


@pytest.mark.parametrize("shape", [(256,), (32, 32)])
def test_no_trial_goes_astray_at_a_weak_signal(shape):
    rows = dpcomp.run(counts_of(shape, 1000, 3), algorithms="auto,hb", epsilons=0.1, trials=200)
    auto, hb = rows.to_dict("records")
    assert auto["rmse_mean"] < hb["rmse_mean"]
    assert auto["rmse_sd"] < auto["rmse_mean"]


@pytest.mark.parametrize("kind", [Auto, AutoGaussian])
def test_it_takes_nothing_as_public(kind):
    (row,) = dpcomp.run([3, 4], algorithms=kind.name, epsilons=1, delta=1e-9).to_dict("records")
    assert (row["public"], row["unranked"]) == (None, None)
