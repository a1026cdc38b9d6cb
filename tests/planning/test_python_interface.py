import io

import numpy as np
import pandas as pd
import pytest

import dpcomp


def figures(source, **options):
    small = {"algorithms": ["identity", "hb"], "epsilons": [0.1, 1], "trials": 5}
    return dpcomp.run(source, **small | options).drop(columns="cpu_seconds").to_dict("records")


def test_every_form_of_the_same_data_gives_the_same_figures(people, tmp_path):
    frame = pd.read_csv(io.BytesIO(people))
    counts = np.bincount(frame["Age"] - frame["Age"].min())
    (tmp_path / "people.csv").write_bytes(people)
    np.save(tmp_path / "counts.npy", counts)
    expected = figures(counts)
    assert len(expected) == 4
    assert figures(counts.tolist()) == figures(tmp_path / "counts.npy") == expected
    assert figures(frame["Age"]) == figures(frame, columns="age") == expected
    assert figures(str(tmp_path / "people.csv"), columns=["AGE"]) == expected
    assert figures(counts, seed=1) != expected


def test_error_is_in_records():
    (row,) = figures([5] * 400, workload="identity", algorithms="identity", epsilons=0.1)
    assert row["rmse_mean"] == pytest.approx(2**0.5 / 0.1, rel=0.1)


def test_notes_say_what_was_dropped_clamped_and_declined():
    values = pd.Series([*range(100), np.inf, np.nan, 500], name="n")
    result = dpcomp.run(values, bounds=(0, 99), algorithms="identity,ugrid", epsilons=1, trials=1)
    notes = " ".join(result.attrs["notes"])
    assert "Dropped 2 rows" in notes
    assert "Clamped 1 row" in notes
    assert "ugrid was not run" in notes
    assert result["algorithm"].tolist() == ["identity"]


def test_inspect_describes_frames_paths_and_arrays(people, tmp_path):
    (tmp_path / "people.csv").write_bytes(people)
    for source in (tmp_path / "people.csv", pd.read_csv(io.BytesIO(people))):
        found = dpcomp.inspect(source)
        assert found["type"].tolist() == ["number", "number", "text"]
        assert (found.attrs["rows"], found["min"][1]) == (200, -8)
    assert dpcomp.inspect(np.ones((2, 3))).attrs["rows"] == 6


def test_bad_options_raise_the_public_error():
    with pytest.raises(dpcomp.InputError, match="no algorithm “best”") as refusal:
        dpcomp.run([1, 2], algorithms="best")
    assert refusal.value.field == "algorithms"


def test_notes_say_how_an_array_is_read_and_when_trials_are_too_few():
    def notes(**options):
        run = dpcomp.run([30, 41, 29], algorithms="identity,uniform", epsilons=1, **options)
        return " ".join(run.attrs["notes"])

    assert "100 records in 3 cells" in notes(domain=1)
    assert "too few" in notes(trials=10, scale=1000)
    assert "too few" not in notes(trials=10)
