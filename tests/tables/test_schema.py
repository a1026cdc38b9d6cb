import json

import pandas as pd
import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.cli.main import main
from dpcomp.planning.histogram_options import BinningOptions
from dpcomp.planning.histograms import bin_data
from dpcomp.planning.sources import open_source
from dpcomp.tables.schema import read_schema
from tests.visits import visits

DAYS = pd.to_datetime(
    ["2023-05-05", "2024-01-31", "2024-02-01", "2024-04-30 23:00"], format="ISO8601"
)


def binned(values, entry):
    schema = read_schema(json.dumps({"X": entry}))
    return bin_data(open_source(pd.DataFrame({"x": values})), BinningOptions(columns="x"), schema)


@pytest.mark.parametrize(
    ("values", "entry", "counts"),
    [
        ([0, 2, 2, 9], 4, [1, 0, 2, 1]),
        ([-5, 0, 4.9, 5, 10, 99], {"bounds": [0, 10], "bins": 2}, [3, 3]),
        ([0, 17.9, 18, 64, 65, 200], {"edges": [0, 18, 65, 120]}, [2, 2, 2]),
        (["b", " B", "a", "z"], ["b", "c", "a"], [2, 0, 1]),
        (["b", "z", "y", None], ["b", "Other", None], [1, 2, 1]),
        (["NA", "b", "b"], ["NA", "b"], [1, 2]),
        ([1.0, 3, 3], [3, "1", 2], [2, 1, 0]),
        (DAYS, {"bounds": ["2024-01", "2024-04"], "bins": 4}, [2, 1, 0, 1]),
        (DAYS, {"edges": ["2024-01-01", "2024-02-01", "2024-05-01"]}, [2, 2]),
    ],
)
def test_each_form_of_entry_gives_its_cells(values, entry, counts):
    result = binned(values, entry)
    assert result.histogram.counts.tolist() == counts
    assert not any("read from the data" in note for note in result.notes)
    assert result.histogram.axes == binned(values[1:2], entry).histogram.axes


def test_an_unlisted_category_is_named():
    assert "does not list 'z'" in binned(["a", "z"], ["a"]).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[1]", "a JSON object"),
        ("[" * 10**5, "not JSON"),
        ('{"x": 2, "x": 3}', "twice"),
        ('{"x": ["a", "A"]}', "twice"),
        ('{"x": 0}', "from 1 to"),
        ('{"x": []}', "from 1 to"),
        ('{"x": true}', "must be a whole number of codes"),
        ('{"x": {"bounds": [0, 9]}}', "must be a whole number of codes"),
        ('{"x": {"bounds": [9, 0], "bins": 2}}', "rising numbers"),
        ('{"x": {"edges": [0, NaN, 2]}}', "rising numbers"),
        ('{"x": {"edges": [0, "2024-01-01"]}}', "rising numbers"),
        ('{"x": {"edges": ["2024-01", "2024-02"]}}', "it holds numbers"),
        ('{"y": 3}', "no entry for 'x'"),
    ],
)
def test_a_bad_schema_is_refused(text, message, tmp_path):
    (path := tmp_path / "schema.json").write_text(text)
    with pytest.raises(dpcomp.InputError, match=message) as refusal:
        dpcomp.run(pd.DataFrame({"x": [1, 2]}), schema=path)
    assert refusal.value.field == "schema"


def test_a_draft_counts_every_row_and_is_marked(tmp_path):
    table = visits().assign(cost=lambda rows: rows.index * 1.37)
    table.to_csv(path := tmp_path / "visits.csv", index=False)
    printed = CliRunner().invoke(main, ["schema", str(path)])
    draft = json.loads(printed.stdout)
    assert draft == dpcomp.schema(path)
    assert list(draft) == ["_reviewed", "region", "diagnosis", "age", "day", "cost"]
    assert (draft["region"], draft["age"]) == (["east", "north", "south"], 90)
    assert "'patient_id'" in printed.stderr
    for column in list(draft)[1:]:
        notes = dpcomp.run(path, columns=column, schema=draft, algorithms="identity").attrs["notes"]
        assert not any(note.startswith(("Clamped", "Dropped")) for note in notes)
        assert any("is a draft" in note for note in notes)


def test_an_experiment_stores_only_its_own_columns_entries(api):
    file = SimpleUploadedFile("t.csv", b"x,y\n1,secret\n2,secret\n")
    asked = {"columns": "x", "schema": '{"x": 3, "y": ["secret"]}', "algorithms": "identity"}
    assert api.post("/api/v1/datasets", asked | {"file": file}).status_code == 201
    (listed,) = api.get("/api/v1/experiments").json()["items"]
    assert json.loads(listed["options"]["schema"]) == {"x": 3}
