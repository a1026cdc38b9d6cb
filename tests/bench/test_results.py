import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.algorithms.ranges.ugrid import UGrid
from dpcomp.bench.results import Measured, summarise
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.tasks.ranges import TASK, RangeProblem
from tests.bench.support import contestant, problem, run, untimed


def measured(label, samples, epsilon=1.0, **options):
    """A setting with these errors, listed sample by sample."""
    batches = {
        number: {"rmse": np.array(errors, float), "cpu_seconds": np.full(len(errors), 0.5)}
        for number, errors in enumerate(samples)
    }
    return Measured(label, Identity(), epsilon, {}, batches, **options)


def competitive(settings, resampled=False):
    rows = summarise(TASK, settings, None if resampled else 1)
    return [(row["algorithm"], row["epsilon"]) for row in rows if row["competitive"]]


@pytest.mark.parametrize("resampled", [False, True])
def test_spread_is_over_trials_and_the_interval_over_independent_units(resampled):
    errors = np.random.default_rng(0).exponential(size=(4, 5))
    (row,) = summarise(TASK, [measured("a", errors)], None if resampled else 1)
    independent = errors.mean(axis=1) if resampled else errors.ravel()
    low, high = stats.ttest_1samp(independent, 0).confidence_interval()
    assert (row["trials"], row["cpu_seconds"]) == (20, 10)
    assert row["rmse_mean"] == pytest.approx(errors.mean())
    assert row["rmse_sd"] == pytest.approx(stats.tstd(errors, axis=None))
    assert row["rmse_p95"] == pytest.approx(stats.scoreatpercentile(errors, 95))
    assert row["rmse_margin"] == pytest.approx((high - low) / 2)


def test_the_order_in_which_batches_arrive_changes_nothing():
    errors = np.random.default_rng(0).lognormal(0, 5, size=(9, 5))
    forwards, backwards = measured("a", errors), measured("a", errors)
    backwards.batches = dict(reversed(backwards.batches.items()))
    assert summarise(TASK, [forwards], None) == summarise(TASK, [backwards], None)


def test_resampled_data_is_compared_in_pairs():
    errors = np.array([[10], [50], [90], [130]]) + np.random.default_rng(0).random((2, 4, 5))
    settings = [measured("worse", errors[0] + 3), measured("better", errors[1])]
    assert competitive(settings, resampled=True) == [("better", 1)]
    assert competitive(settings, resampled=False) == [("worse", 1), ("better", 1)]


def test_each_epsilon_is_its_own_contest():
    errors = np.array([[1.0, 1.1, 1.2]])
    settings = [
        measured("a", errors + 20, 0.1),
        measured("a", errors, 1.0),
        measured("b", errors + 10, 0.1),
        measured("b", errors + 5, 1.0),
    ]
    assert competitive(settings) == [("a", 1.0), ("b", 0.1)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("invalid", [math.nan, -math.inf])
def test_invalid_and_missing_scores_are_unranked_in_any_order(order, invalid):
    settings = [
        measured("invalid", [[0.01, invalid]]),
        measured("missing", [], failure="out of memory"),
        measured("waiting", []),
        measured("first", [[0.1, 0.1]]),
        measured("second", [[0.2, 0.2]]),
    ][::order]
    rows = summarise(TASK, settings, 1)
    assert competitive(settings) == [("first", 1)]
    assert {row["algorithm"]: row["unranked"] for row in rows} == {
        "invalid": "it failed: its output is not finite",
        "missing": "it failed: out of memory",
        "first": None,
        "second": None,
    }
    assert json.loads(json.dumps(rows, allow_nan=False)) == rows


def spoil_last_cell(value):
    def body(estimates, *_):
        estimates[-1, -1] = value
        return estimates

    return body


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError: division by zero"),
        (spoil_last_cell(math.nan), "its output is not finite"),
        (spoil_last_cell(math.inf), "its output is not finite"),
        (lambda estimates, *_: estimates[0], r"shape \(5, 8\), not \(8,\)"),
        (lambda estimates, x, *_: x.fill(0), "read-only"),
        (lambda estimates, x, workload, _: workload.hi.fill(0), "read-only"),
    ],
)
def test_a_faulty_algorithm_is_unranked_with_a_reason_and_others_finish(body, reason):
    # No query reads the last cell, and a fault there still counts.
    on = RangeProblem(np.arange(8), Workload((8,), np.array([[0], [2]]), np.array([[3], [6]])))
    faulty, sound = run([contestant("faulty", body), Identity()], on)
    assert re.fullmatch(f"it failed: .*{reason}", faulty["unranked"])
    assert (faulty["trials"], faulty["rmse_mean"], faulty["competitive"]) == (0, None, False)
    assert faulty.keys() == sound.keys()
    assert sound["competitive"]
    assert untimed([sound]) == untimed(run([Identity()], on))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_errors_too_large_to_square_are_unranked():
    (row,) = run([Identity()], epsilons=[1e-200])
    assert row["unranked"] == "it failed: its output is not finite"


def test_finishing_only_the_easy_setting_wins_nothing():
    def body(estimates, x, workload, epsilon):
        return 0 * estimates + x + (0 if epsilon == 1 else math.nan)

    easy, hard, *sound = run([contestant("partial", body), Identity()], epsilons=[1.0, 0.1])
    assert (easy["rmse_mean"], easy["competitive"]) == (0, False)
    assert easy["unranked"] == hard["unranked"] == "it failed: its output is not finite"
    assert [row["competitive"] for row in sound] == [True, True]


def test_an_algorithm_without_the_guarantee_is_measured_but_not_ranked():
    exact = contestant("exact", lambda estimates, x, *_: 0 * estimates + x, Guarantee.NONE)
    cheat, private = run([exact, Identity()])
    assert (cheat["rmse_mean"], cheat["competitive"], private["competitive"]) == (0, False, True)
    assert cheat["unranked"] == "it does not give ε-differential privacy"


@pytest.mark.parametrize(("strict", "public"), [(False, "record count"), (True, None)])
def test_a_row_says_what_was_public_and_which_software_ran(strict, public):
    (row,) = run([UGrid(strict=strict)], problem([[1, 2], [3, 4]]))
    assert row["public"] == public
    assert f"numpy {np.__version__}" in row["versions"]


def test_the_manual_defines_every_key_of_a_row():
    manual = (Path(__file__).parents[2] / "docs" / "method.md").read_text()
    section = manual.split("## Result rows")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == set(run([Identity()])[0])
