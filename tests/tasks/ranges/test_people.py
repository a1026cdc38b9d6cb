"""Protecting people with many rows, and what is said when only rows are protected."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.cli.main import main
from dpcomp.tables.people import People
from tests.visits import visits

VISITS = visits()
TABLE = {"columns": "region,diagnosis", "workload": "identity", "person": "patient_id", "jobs": 1}


def run(table=VISITS, **options):
    return dpcomp.run(table, **TABLE | {"algorithms": "identity", "epsilons": 1} | options)


def test_a_cap_keeps_each_of_a_persons_rows_equally_often():
    people = People.grouping(np.arange(7), np.array([0, 1, 1, 1, 1, 2, 2]))
    rng = np.random.default_rng(0)
    kept = np.bincount(np.concatenate([people.capped(2, rng) for _ in range(4000)])) / 4000
    assert kept == pytest.approx([1, 0.5, 0.5, 0.5, 0.5, 1, 1], abs=0.03)


@pytest.mark.parametrize(
    ("options", "sigma"),
    [
        ({}, 5 * math.sqrt(2)),
        ({"algorithms": "identity-gaussian", "epsilons": None, "rhos": 0.5}, 5),
        ({"algorithms": "identity-gaussian", "delta": 1e-6}, 5 * 4.530877),
    ],
)
def test_noise_grows_with_the_cap_and_lost_rows_count_as_error(options, sigma):
    (row,) = run(caps=5, trials=300, **options).to_dict("records")
    lost = (VISITS["patient_id"].value_counts() - 5).clip(lower=0).sum()
    assert (row["unit"], row["cap"], row["lost_rows"]) == ("person", 5, lost)
    assert row["noise_rmse"] == pytest.approx(sigma, rel=0.07)
    assert row["lost_rmse"] == pytest.approx(lost / 12, rel=0.05)
    assert row["rmse_mean"] == pytest.approx(math.hypot(lost / 12, sigma), rel=0.05)


def test_caps_compete_with_each_other():
    rows = run().set_index("cap")
    assert (rows.index[0], rows.index[-1]) == (1, VISITS["patient_id"].value_counts().max())
    assert 1 < rows["rmse_mean"].idxmin() < rows.index[-1]
    assert not rows["competitive"][1]


def test_row_order_and_weights_make_no_difference():
    counted = VISITS.groupby(["patient_id", "region", "diagnosis"]).size().reset_index(name="n")
    expected = run(caps=3)["rmse_mean"][0]
    assert run(VISITS[::-1], caps=3)["rmse_mean"][0] == expected
    assert run(counted, caps=3, weight="n")["rmse_mean"][0] == expected


def test_the_record_count_is_never_public():
    rows = run(algorithms="ugrid,agrid:strict=false", caps=2)
    assert rows[["algorithm", "public"]].values.tolist() == [["ugrid:strict=true", None]]
    assert any("agrid:strict=false was not run" in note for note in rows.attrs["notes"])


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (VISITS, {"person": None, "caps": 3}, "Name the person's column"),
        (VISITS, {"person": "region"}, "both counted and the person"),
        (VISITS, {"scale": 1000}, "cannot be resampled"),
        (VISITS, {"caps": "0,2"}, "from 1 to"),
        (VISITS.assign(patient_id=10**18 + VISITS.index), {}, "lost its last digits"),
        ([1, 2], {"columns": None}, "counts already"),
    ],
)
def test_what_cannot_protect_people_is_refused(table, options, message):
    with pytest.raises(dpcomp.InputError, match=message):
        run(table, **options)


@pytest.mark.parametrize(
    ("name", "values", "is_noted"),
    [
        ("patient_id", VISITS["patient_id"], True),
        ("who", VISITS["patient_id"], True),
        ("CustomerNo", VISITS["patient_id"].str[1:].astype(int), True),
        ("visit_id", VISITS.index, False),
        ("paid", VISITS["patient_id"].str[1:].astype(int), False),
        ("region_id", VISITS["age"] % 5, False),
    ],
)
def test_a_repeating_identifier_is_pointed_out(name, values, is_noted):
    rows = run(VISITS.drop(columns="patient_id").assign(**{name: values}), person=None)
    assert any("protects one row" in note for note in rows.attrs["notes"]) == is_noted
    assert rows[["unit", "cap"]].values.tolist() == [["row", None]]


def test_a_delta_that_gives_people_away_is_pointed_out():
    assert "too large for 1,500 people" in run(delta=1e-3, caps=1).attrs["notes"][0]
    assert not any("too large" in note for note in run(delta=5e-4, caps=1).attrs["notes"])


def test_the_site_gives_the_same_figures_and_keeps_the_rows_to_their_owner(
    api, client, drain, tmp_path
):
    options = {
        "algorithms": "identity,hb-gaussian",
        "delta": "1e-9",
        "caps": "2, 8",
        "epsilons": "1",
    }
    file = SimpleUploadedFile("visits.csv", VISITS.to_csv(index=False).encode())
    asked = {name: value for name, value in TABLE.items() if name != "jobs"} | options
    page = (
        f"/experiments/{api.post('/api/v1/datasets', asked | {'file': file}).json()['experiment']}"
    )
    drain()
    shown = pd.read_csv(io.StringIO(client.get(f"{page}/results.csv").text))
    assert shown["rmse_mean"].tolist() == pytest.approx(run(**options)["rmse_mean"].tolist())
    text = client.get(f"{page}/?algorithm=hb-gaussian&epsilon=1&cap=8").text
    assert "any one person" in text
    assert "cap 8</h2>" in text
    assert "P000" not in text
    bundle = tmp_path / "bundle.zip"
    for viewer, said in ((client, "holds no data"), (api, "All 4 finished results")):
        bundle.write_bytes(viewer.get(f"/api/v1{page}/bundle").getvalue())
        assert said in CliRunner().invoke(main, ["replay", str(bundle), "--jobs=1"]).output


def capped_errors(answer, trials=400):
    """Fresh trials of the advice for `identity`, without any of DPComp's code."""
    rng, cap = np.random.default_rng(1), answer["cap"]
    cells = VISITS.groupby(["region", "diagnosis"]).ngroup().to_numpy()
    people, truth = pd.factorize(VISITS["patient_id"])[0], np.bincount(cells)
    errors = []
    for _ in range(trials):
        order = np.lexsort((rng.random(len(people)), people))
        place = np.arange(len(order)) - people[order].searchsorted(people[order])
        noise = rng.laplace(0, cap / answer["epsilon"], 12)
        errors.append(np.bincount(cells[order[place < cap]]) + noise - truth)
    return np.abs(errors), truth


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "error_of", "target"),
    [
        ({"max_error": 40}, lambda errors, truth: np.sqrt((errors**2).mean(axis=1)), 40),
        ({"max_query_error": 80}, lambda errors, truth: errors.max(axis=1), 80),
        (
            {"max_relative_error": "15%", "above": 500},
            lambda errors, truth: (errors / truth)[:, truth > 500].max(axis=1),
            0.15,
        ),
    ],
)
def test_the_advised_cap_and_epsilon_meet_the_target_narrowly(question, error_of, target):
    asked = TABLE | {"algorithms": "identity"} | question
    (answer,) = dpcomp.recommend(VISITS, **asked).to_dict("records")
    assert 0.93 < np.mean(error_of(*capped_errors(answer)) <= target) < 0.995
    assert f"with a cap of {answer['cap']}" in answer["message"]
    others = dpcomp.recommend(VISITS, **asked, caps=[answer["cap"] - 3, answer["cap"] + 4])
    assert answer["epsilon"] < 1.05 * others["epsilon"][0]


def notes_on_people(ids):
    frame = pd.DataFrame({"who": ids, "age": 30})
    rows = dpcomp.run(
        frame, columns="age", person="who", algorithms="identity", epsilons=1, trials=1
    )
    return rows.cap.max(), " ".join(rows.attrs["notes"])


def test_spellings_of_one_number_are_one_person():
    most_rows, notes = notes_on_people(["114", "114.0", "00114", "1140", "x"])
    assert most_rows == 3
    assert "are one person" in notes


def test_rows_of_nobody_and_a_placeholder_are_pointed_out():
    _, notes = notes_on_people(["anon"] * 50 + ["a", "a", "b", None, None])
    assert "'who' names nobody in 2 rows" in notes
    assert "has 50 rows, and nobody else over 2" in notes


def test_the_likely_person_is_no_hospital():
    numbers = range(2000)
    frame = pd.DataFrame({"hospital_id": [x % 30 for x in numbers], "age": 30})
    frame["nhs_number"] = [x // 4 for x in numbers]
    rows = dpcomp.run(frame, columns="age", algorithms="identity", epsilons=1, trials=1)
    assert rows.attrs["notes"][0].startswith("'nhs_number' looks like an identifier")
