"""Further trials go to the contenders alone, and the verdicts allow for the repeated looks."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.bench.results import Measured, summarise
from dpcomp.bench.settling import next_round
from dpcomp.bench.task import get_task
from dpcomp.privacy.targets import PURE

COUNTS = [30, 0, 5, 120, 44, 0, 1, 800] * 8
TWINS = {"algorithms": "identity,partition:width=1,uniform", "epsilons": 1, "workload": "identity"}


def settled(means, rng, most=400, first=25):
    """Each entry's standing and trials, where errors are as skewed as those of prefix queries."""
    task, wanted = get_task("ranges"), dict.fromkeys(range(len(means)), first)
    measured = {key: Measured(str(key), Identity(), 1.0, {}) for key in wanted}
    while wanted:
        for key, trials in wanted.items():
            batches = measured[key].batches
            errors = means[key] * rng.gamma(5, 1 / 5, trials - first * len(batches))
            for batch in errors.reshape(-1, first):
                batches[len(batches)] = {"rmse": batch}
        wanted = next_round(task, measured, dict.fromkeys(measured, most), 1, PURE)
    rows = summarise(task, list(measured.values()), 1)
    return [(row["standing"], row["trials"]) for row in rows]


@pytest.mark.parametrize("means", [[1, 1, 1, 1], [1, 1.01, 1.03, 1.1, 1.3]])
def test_the_truly_best_is_called_worse_in_under_one_run_of_twenty(means):
    rng = np.random.default_rng(0)
    verdicts = [settled(means, rng)[0][0] for _ in range(200)]
    assert verdicts.count("worse") < 10


def test_a_clear_loser_gets_no_further_trial_and_a_narrow_one_gets_enough():
    rng = np.random.default_rng(0)
    best, narrow, clear = settled([1, 1.15, 3], rng, most=6400)
    assert (best[0], narrow[0], clear) == ("best", "worse", ("worse", 25))
    assert 25 < narrow[1] < 6400


def test_the_cap_leaves_a_tie_undecided():
    assert sorted(settled([1, 1], np.random.default_rng(0), most=100)) == [
        ("best", 100),
        ("undecided", 100),
    ]


def test_settling_keeps_the_first_trials_and_needs_no_clock():
    first = dpcomp.run(COUNTS, **TWINS)
    rows = dpcomp.run(COUNTS, settle=True, **TWINS)
    assert sorted(first.standing) == ["best", "undecided", "worse"]
    assert sorted(rows.standing) == ["best", "close", "worse"]
    again = dpcomp.run(COUNTS, trials=rows.trials.max(), **TWINS)
    assert rows.rmse_mean.tolist() == [*again.rmse_mean[:2], first.rmse_mean[2]]


def test_the_site_settles_as_the_command_does(api, drain, people):
    options = TWINS | {"columns": "Age", "settle": "true"}
    made = api.post("/api/v1/datasets", {"file": SimpleUploadedFile("p.csv", people), **options})
    address = f"/api/v1/experiments/{made.json()['experiment']}"
    drain()
    answer = api.get(address).json()
    local = dpcomp.run(pd.read_csv(io.BytesIO(people)), **options)
    assert answer["status"] == "done"
    keys = ["algorithm", "trials", "standing", "rmse_mean"]
    assert sorted([row[key] for key in keys] for row in answer["results"]) == sorted(
        local[keys].to_numpy().tolist()
    )
    assert local.trials.max() > 25


def test_few_first_trials_get_no_further_risky_look():
    assert [n for _, n in settled([1, 1], np.random.default_rng(1), most=50, first=5)] == [50, 50]


def test_a_form_that_changes_nothing_is_close_at_once():
    rows = dpcomp.run([9000] * 8, algorithms="hb", post="none,nonnegative", epsilons=1, settle=True)
    assert (sorted(rows.standing), set(rows.trials)) == (["best", "close"], {25})


def test_past_the_limit_in_all_the_contests_that_fit_go_on(monkeypatch):
    monkeypatch.setattr("dpcomp.bench.settling.MOST_IN_ALL", 200)
    rows = dpcomp.run(COUNTS, settle=True, **TWINS | {"epsilons": "1,2"})
    assert rows.groupby("epsilon").trials.max().tolist() == [50, 25]
