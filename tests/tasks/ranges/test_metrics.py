import dataclasses
import math

import numpy as np
import pytest

from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.algorithms.ranges.uniform import Uniform
from dpcomp.tasks.ranges.metrics import query_errors
from tests.bench.support import COUNTS, contestant, problem, run
from tests.tasks.ranges.support import query_matrix


@pytest.mark.parametrize("shape", [(9,), (4, 6)])
def test_norms_are_those_of_the_dense_errors(shape):
    workload = standard_workload("random:queries=50", shape)
    cells = np.random.default_rng(0).normal(size=(4, *shape))
    dense = cells.reshape(4, -1) @ query_matrix(workload).T
    errors = query_errors(workload, cells)
    assert errors.rmse == pytest.approx(np.linalg.norm(dense, axis=1) / math.sqrt(50))
    assert errors.mean_absolute == pytest.approx(np.linalg.norm(dense, 1, axis=1) / 50)
    assert errors.largest == pytest.approx(np.linalg.norm(dense, np.inf, axis=1))
    assert errors.overlap == pytest.approx(np.tril(dense @ dense.T, -1).sum(axis=1) / 50)


@pytest.mark.parametrize("shape", [(1,), (2,), (23,), (1, 1), (1, 7), (7, 1), (4, 9), (9, 4)])
def test_all_ranges_score_the_same_listed_or_not(shape):
    cells = np.random.default_rng(0).normal(0.5, size=(3, *shape))
    implicit = AllRanges(shape)
    listed = query_errors(Workload(shape, implicit.lo, implicit.hi), cells)
    np.testing.assert_allclose(
        dataclasses.astuple(query_errors(implicit, cells)), dataclasses.astuple(listed), rtol=1e-10
    )


def test_all_ranges_are_scored_without_being_listed(monkeypatch):
    monkeypatch.delattr(AllRanges, "_all")
    cells = 100_000
    errors = query_errors(AllRanges((cells,)), np.ones((1, cells)))
    # Each range is off by its length.
    assert errors.largest == pytest.approx([cells])
    assert errors.mean_absolute == pytest.approx([(cells + 2) / 3])
    assert errors.rmse == pytest.approx([math.sqrt((cells + 1) * (cells + 2) / 6)])


def test_a_rows_figures_on_an_example_worked_by_hand():
    # The four prefixes are off by 3, -4, 0 and 0, and there are 100 records.
    off = contestant("off", lambda estimates, x, *_: 0 * estimates + x + [3, -7, 4, 0])
    (row,) = run([off], problem([10, 20, 30, 40]))
    expected = {
        "rmse_mean": 2.5,
        "rmse_sd": 0,
        "rmse_p95": 2.5,
        "mae": 1.75,
        "max_error": 4,
        "scaled_l1": 7 / 400,
        "scaled_l2": 5 / 400,
        "scaled_linf": 4 / 100,
        "squared_bias": 6.25,
        "variance": 0,
        "population_rmse": None,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected)


def test_scaled_errors_are_undefined_without_records():
    (row,) = run([Identity()], problem([0, 0, 0]))
    assert (row["scaled_l1"], row["scaled_l2"], row["scaled_linf"]) == (None, None, None)
    assert row["rmse_mean"] > 0


def test_scaled_errors_divide_by_the_scale_or_by_a_fractional_total():
    for on, records in [(problem(scale=50), 50), (problem([0.25, 1.25]), 1.5)]:
        (row,) = run([Identity()], on)
        assert row["scaled_linf"] == pytest.approx(row["max_error"] / records)


def test_population_error_adds_the_sampling_error():
    exact = contestant("exact", lambda estimates, x, *_: 0 * estimates + x)
    on = problem(workload="identity", scale=500)
    (row,) = run([exact], on, trials=10)
    drift = np.array([on.sample(0, number) for number in (0, 1)]) - np.array(COUNTS) / 2
    assert row["rmse_mean"] == 0
    assert row["population_rmse"] == pytest.approx(np.sqrt((drift**2).mean(axis=1)).mean())


def test_cutting_off_negative_counts_shows_as_bias():
    one_record = problem([1] + [0] * 999, "identity")
    clipped = contestant("clipped", lambda estimates, *_: estimates.clip(min=0))
    plain, cut = run([Identity(), clipped], one_record, trials=100)
    # Lap(1) has variance 2. Its positive part has mean 1/2 and variance 3/4.
    assert plain["squared_bias"] < 0.02
    assert plain["variance"] == pytest.approx(2, rel=0.03)
    assert cut["squared_bias"] == pytest.approx(0.25, rel=0.05)
    assert cut["variance"] == pytest.approx(0.75, rel=0.05)


def test_bias_is_measured_within_each_sample():
    # On flat data Uniform's bias is the sample's own unevenness, which averages out over samples.
    on = problem([1] * 50, "identity", scale=5000)
    (row,) = run([Uniform()], on, epsilons=[1000.0], trials=20)
    unevenness = np.mean([on.sample(0, number).var() for number in range(4)])
    assert row["squared_bias"] == pytest.approx(unevenness)
    assert row["variance"] < 1e-6


def test_one_trial_has_no_spread_and_no_bias():
    (row,) = run([Identity()], trials=1)
    assert [row[key] for key in ("rmse_sd", "rmse_margin", "squared_bias", "variance")] == [
        None
    ] * 4
