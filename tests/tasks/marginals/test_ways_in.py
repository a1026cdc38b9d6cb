"""From a user's table to results: in Python, on the command line and on the site."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import dpcomp
from dpcomp.cli.main import main
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.planning.planner import plan_local
from dpcomp.tables.table import Table
from dpcomp.tasks.marginals import TASK
from tests.dashboard.support import parse, sent, submitted

EXAMPLE = Path(__file__).parents[3] / "examples" / "synthesiser.py"
QUICK = {"algorithms": "gaussian,mst", "epsilons": "1", "trials": "2"}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    age = rng.integers(18, 90, 2000).astype(float)
    return pd.DataFrame(
        {
            "patient_id": [f"P{number:05}" for number in rng.integers(900, size=2000)],
            "Age": np.where(rng.random(2000) < 0.1, np.nan, age),
            "region": rng.choice(["north", "<b>south</b>", None], 2000),
            "retired": np.where(age > 65, "yes", "no"),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(60, size=2000), "D"),
        }
    )


def planned(source, **given):
    return plan_local(TASK, source, None, given)


def test_defaults_bin_numbers_and_dates_keep_gaps_and_leave_out_identifiers(frame):
    run = planned(frame)
    assert list(run.labels) == ["Age", "region", "retired", "day"]
    assert (run.labels["Age"][0], run.labels["Age"][-1]) == ("15 to 19", "(no value)")
    assert run.labels["day"][0] == "2024-01-01 to 2024-01-03"
    assert run.problem.table.marginal((0,))[-1] == frame.Age.isna().sum()
    assert run.problem.table.marginal((1,))[-1] == frame.region.isna().sum()
    assert (len(run.problem.table), len(run.problem.workload)) == (2000, 6)
    assert "not private" in " ".join(run.notes)
    assert "Left out as identifiers" in " ".join(run.notes)


def test_a_schema_gives_the_columns_and_their_cells(frame):
    run = planned(frame, schema={"age": {"edges": [0, 65, 120]}, "region": ["north", "west"]})
    assert run.labels == {
        "Age": ["0 to 64", "65 to 119", "(no value)"],
        "region": ["north", "west", "(no value)"],
    }
    assert len(run.problem.table) == (frame.region != "<b>south</b>").sum()
    assert "such rows are dropped" in " ".join(run.notes)


def test_named_tables_come_with_their_subtotals(frame):
    run = planned(frame, tables="age*region, Region × retired")
    assert run.problem.workload == ((0, 1), (1, 2), (0,), (1,), (2,), ())


def test_the_order_of_the_rows_changes_no_figure(frame):
    given = {"target": "retired", "person": "patient_id"}
    shuffled = frame.sample(frac=1, random_state=0)
    assert planned(frame, **given).problem.key == planned(shuffled, **given).problem.key


def test_many_columns_are_not_parsed_one_by_one(monkeypatch, tmp_path):
    rng, passes, collect = np.random.default_rng(0), [], Table._collect
    frame = pd.DataFrame(
        {f"q{x}": rng.choice(["a", "b"] if x % 2 else [1, 2], 50) for x in range(40)}
    )
    frame.to_csv(tmp_path / "wide.csv", index=False)
    tally = Table._tally
    monkeypatch.setattr(Table, "_collect", lambda *given: passes.append(1) or collect(*given))
    monkeypatch.setattr(Table, "_tally", lambda *given: passes.append(1) or tally(*given))
    assert len(planned(str(tmp_path / "wide.csv")).labels) == 40
    assert len(passes) <= 4


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"ways": 5}, "only 4 columns"),
        ({"ways": 2, "tables": "age*day"}, "Not both"),
        ({"tables": "age*height"}, "height"),
        ({"tables": "age*age"}, "each of them once"),
        ({"tables": "age*day", "target": "retired"}, "To predict retired"),
        ({"columns": "age,patient_id", "person": "patient_id"}, "both released and the person"),
        (
            {
                "schema": {
                    "age": 60000,
                    "retired": ["yes", "no"],
                    "region": list(map(str, range(999))),
                }
            },
            "cells in all",
        ),
        ({"rhos": 0.1, "delta": 1e-6}, "either rhos"),
    ],
)
def test_bad_options_name_their_cause(frame, given, message):
    with pytest.raises(dpcomp.InputError, match=message):
        planned(frame, **given)


def test_delta_is_the_default_and_zero_leaves_the_pure_algorithms(frame):
    assert len(planned(frame).plan.algorithms) == len(planned(frame, rhos=0.1).plan.algorithms) == 7
    assert list(planned(frame, delta=0).plan.algorithms) == ["laplace", "privbayes"]


def test_synthetic_rows_train_a_classifier_that_is_tested_on_real_ones(frame):
    names = "independent,mst,gaussian"
    rows = dpcomp.marginals(frame, target="retired", algorithms=names, epsilons=10, trials=1)
    independent, mst, gaussian = rows.to_dict("records")
    assert independent["accuracy"] < mst["majority"] + 0.03 < 0.85 < mst["accuracy"]
    assert mst["real_accuracy"] > 0.9
    assert np.isnan(gaussian["accuracy"])
    assert mst["k_marginal_score"] == pytest.approx(1000 * (1 - mst["total_variation"]))


def test_a_cap_trades_lost_rows_for_noise_and_is_scored_against_all_rows(frame):
    given = {"person": "patient_id", "columns": "retired", "algorithms": "laplace", "trials": 300}
    low, high = dpcomp.marginals(frame, caps="1,20", epsilons=1, **given).to_dict("records")
    assert low["lost_rows"] == 2000 - frame.patient_id.nunique()
    assert low["l1_mean"] == pytest.approx(low["lost_rows"] / 2000, abs=0.001)
    assert high["l1_mean"] == pytest.approx(2 * 20 / 2000, rel=0.15)
    assert high["unit"] == "person"


def test_the_command_gives_the_promised_keys_and_a_report(tmp_path):
    command = (
        f"marginals ecoli --algorithms aim --epsilons 0.3 --trials 2 --report {tmp_path}/r.html"
    )
    (row,) = json.loads(CliRunner().invoke(main, f"{command} --format json").stdout)
    assert all(
        row[x] for x in ("algorithm", "epsilon", "trials", "l1_mean", "l1_sd", "cpu_seconds")
    )
    assert "the paper has 80" in CliRunner().invoke(main, command).stdout
    assert "the paper has 80" in (tmp_path / "r.html").read_text()


@pytest.mark.slow
def test_a_program_returns_rows_or_tables(frame, tmp_path):
    head = 'import numpy as np\nMANIFEST = {"task": "marginals"}\n'
    head += "def run(rows, sizes, workload, epsilon, rng):\n"
    bodies = {
        "tables": "return {x: np.zeros([sizes[c] for c in x]) for x in workload}",
        "same": "return rows",
        "outside": "return rows + 1",
    }
    for name, body in bodies.items():
        (tmp_path / f"{name}.py").write_text(f"{head}    {body}\n")
    paths = [*(str(tmp_path / f"{name}.py") for name in bodies), str(EXAMPLE)]
    tables, same, outside, example = dpcomp.marginals(
        frame, algorithms=paths, tables="age*region", epsilons=1, trials=2
    ).to_dict("records")
    assert (tables["l1_mean"], same["l1_mean"]) == (1, 0)
    assert "below each column's size" in outside["unranked"]
    assert 0 < example["l1_mean"] < 0.3


def test_advice_holds_in_fresh_trials(frame):
    given = {"columns": "age,region,retired", "algorithms": "laplace,independent,residual-planner"}
    (advice,) = dpcomp.recommend(frame, task="marginals", max_error="10%", **given).to_dict(
        "records"
    )
    given |= {"algorithms": advice["algorithm"], "trials": 200, "seed": 9}
    at, below = (
        dpcomp.marginals(frame, epsilons=x * advice["epsilon"], **given).l1_p95[0]
        for x in (1, 0.75)
    )
    assert at <= 0.1 < below


def test_advice_says_when_the_target_is_out_of_reach(frame):
    given = {"task": "marginals", "algorithms": "independent", "columns": "age,retired"}
    (advice,) = dpcomp.recommend(frame, max_error=0.01, **given).to_dict("records")
    assert (advice["reachable"], advice["epsilon"]) == (False, None)
    assert "within 1% at any ε up to 10" in advice["message"]


@pytest.fixture
def stored(store, frame):
    return store(frame.to_csv(index=False).encode(), "visits.csv")


def test_the_site_gives_the_same_figures_and_shows_any_marginal(
    stored, frame, as_owner, client, drain
):
    page = submitted(as_owner, stored, "marginals", **QUICK)
    drain()
    assert f"{dpcomp.marginals(frame, **QUICK).l1_mean[1]:.3f}" in as_owner.get(page).text
    assert "dpcomp marginals visits.csv --algorithms gaussian,mst" in as_owner.get(page).text
    address = {"algorithm": "mst", "epsilon": "1"}
    for columns in ({}, {"a": 2}, {"a": 2, "b": 2}, {"a": 3, "b": 1, "c": 2}):
        shown = as_owner.get(f"{page}release", address | columns).text
        assert "its worst cell" in shown
        assert "simulated rows" in shown
        assert "<b>south" not in shown
    three = address | {"algorithm": "gaussian", "a": 1, "b": 2, "c": 3}
    assert "and not this one" in as_owner.get(f"{page}release", three).text
    assert client.get(page).status_code == 404
    explorer = as_owner.get("/explore/", {"task": "marginals"})
    assert {row["algorithm"] for row in explorer.context["scene"].rows()} == {"gaussian", "mst"}


def test_reopening_the_form_finds_the_same_experiment(stored, as_owner):
    chosen = QUICK | {
        "columns": ["Age", "retired"],
        "person": "patient_id",
        "caps": "2",
        "delta": "0",
    }
    page = submitted(as_owner, stored, "marginals", **chosen)
    like = {"like": Experiment.objects.get().pk}
    form = parse(as_owner.get(stored.get_absolute_url(), like)).select_one("form.evaluation")
    assert as_owner.post(form["action"], sent(form)).url == page


def test_a_bundle_replays(stored, as_owner, drain, tmp_path):
    page = submitted(as_owner, stored, "marginals", **QUICK, tables="age*region", target="region")
    drain()
    (tmp_path / "b.zip").write_bytes(as_owner.get(f"{page}bundle.zip").getvalue())
    assert CliRunner().invoke(main, f"replay {tmp_path}/b.zip").exit_code == 0


def test_the_site_and_the_api_advise(stored, frame, as_owner, api, drain):
    given = {"algorithms": "laplace", "max_error": "20%"}
    page = submitted(as_owner, stored, "table-advice", **given)
    asked = api.post("/api/v1/advice", {"task": "marginals", "dataset": stored.pk, **given}).json()
    drain()
    assert asked["page"] == page
    local = dpcomp.recommend(frame, task="marginals", **given)
    assert Advice.objects.get().answer["message"] == local.message[0]
    assert f"ε = {local.epsilon[0]:g}" in as_owner.get(page).text
    assert "--task marginals" in as_owner.get(page).text
    assert "%, use laplace" in as_owner.get("/advice/").text
