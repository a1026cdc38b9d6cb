import io
import json

import numpy as np
import pandas as pd
import pytest

from dpcomp.errors import InputError
from dpcomp.tables.labelled import Roles, read_labelled
from dpcomp.tables.opening import open_table
from dpcomp.tables.taxonomy import read_taxonomy
from dpcomp.tables.typed_tables import FrameTable

ROWS = 60


def read(taxonomy=None, roles=None, **columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(ROWS), "y": ["a", "b"] * (ROWS // 2)} | columns)
    public = {"taxonomy": read_taxonomy(json.dumps(taxonomy))} if taxonomy else {}
    table = open_table(frame.to_csv(index=False).encode())
    return read_labelled(table, Roles("Y", **public, **roles or {}))


def cycle(*values):
    return [values[row % len(values)] for row in range(ROWS)]


def node(name, *children):
    return {"name": name, "children": [c if isinstance(c, dict) else {"name": c} for c in children]}


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("z", range(1, ROWS + 1), "identifier"),
        ("patient", range(1000, 1000 + 7 * ROWS, 7), "identifier"),
        ("customerid", range(1000, 1000 - 7 * ROWS, -7), "identifier"),
        ("z", [f"person {n}" for n in range(ROWS)], "identifier"),
        ("z", cycle("2024-01-31", "2024-02-01"), "dates"),
        ("z", cycle(1, "", "?", 2, "NA"), "no value"),
        ("z", cycle(7), "only one value"),
        ("z", cycle("Train", "test"), "training and test"),
    ],
)
def test_a_poor_column_is_left_out_with_the_reason(name, values, why):
    data = read(**{name: values})
    assert list(data.features) == ["x"]
    assert len(data.records) == ROWS
    assert any(repr(name) in note and why in note for note in data.notes)


def test_distinct_amounts_are_no_identifier_and_features_override_the_rules():
    assert list(read(paid=[row * 7919 % 1009 for row in range(ROWS)]).features) == ["x", "paid"]
    assert list(read(z=range(ROWS), roles={"features": "z"}).features) == ["z"]


def test_rows_that_lack_a_value_are_dropped_and_counted():
    data = read(z=["?", "", *cycle("none", "some", "many")[2:]], w=[*cycle(1, 2)[:-1], "oops"])
    assert len(data.records) == ROWS - 3
    assert data.features["z"].leaves == ("many", "none", "some")
    assert any("Dropped 3 of 60 rows" in note and "'z' (2)" in note for note in data.notes)


def test_answers_among_numbers_make_a_column_categorical():
    data = read(doors=cycle(2, 3, 4, "5more"))
    assert (len(data.records), data.features["doors"].leaves) == (ROWS, ("2", "3", "4", "5more"))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (cycle("Yes", "no", " yes", "NO "), ("no", "Yes")),
        (cycle("+", "-"), ("+", "-")),
        (cycle("10", "2", "2.0", "1"), ("1", "2", "2.0", "10")),
    ],
)
def test_case_and_spacing_alone_do_not_tell_classes_apart(labels, classes):
    assert read(y=labels).classes == classes


@pytest.mark.parametrize(
    ("columns", "note"),
    [
        ({"y": cycle("250.1", "250.10")}, "'250.1' and '250.10', which count as two"),
        ({"y": cycle("EU", "NA", "AS")}, "'NA', which is read as no value"),
        ({"y": cycle("a", "b", "c"), "z": cycle(1, 2, "")}, "No row is left of the classes 'c'"),
    ],
)
def test_a_doubtful_reading_of_the_classes_is_noted(columns, note):
    assert note in " ".join(read(**columns).notes)


def test_what_a_taxonomy_declares_does_not_depend_on_the_records():
    trees = {"code": node("any", "01", "02"), "area": node("any", "EU", "NA")}
    public = {"categorical": trees, "numeric_bounds": {"rare": {"min": 0, "max": 1}}}
    data = read(public, code=cycle("01", "02"), area=cycle("EU", "NA"), rare=cycle(0))
    assert (len(data.records), list(data.features)) == (ROWS, ["x", "code", "area", "rare"])


def test_a_file_in_other_conventions_gives_the_same_records(flowers):
    clean = pd.read_csv(io.BytesIO(flowers))
    saved = "Flowers of 2024\r\n\r\n" + clean.to_csv(sep=";", decimal=",", index=False).upper()
    tables = open_table(flowers), open_table(saved.encode("utf-16")), FrameTable(clean)
    first, *others = (read_labelled(table, Roles("kind")).records for table in tables)
    for other in others:
        assert other.attributes == first.attributes
        assert np.array_equal(other.values, first.values)
        assert np.array_equal(other.labels, first.labels)


def test_a_taxonomy_orders_the_categories_and_bounds_the_numbers():
    tree = node("any", node("warm", "Red", "pink"), node("cold", node("alone", "blue")), "unseen")
    public = {"categorical": {"Z": tree}, "numeric_bounds": {"x": {"min": 0, "max": 0.5}}}
    data = read(public, z=cycle("blue", "red", "pink"))
    assert data.records.values[1, :3].tolist() == [2, 0, 1]
    assert set(data.records.attributes[1].taxonomy) == {(0, 1, 2), (0, 2, 3, 4)}
    assert data.features["z"].name_of(0, 2) == "warm"
    assert data.records.values[0].max() == 0.5
    assert data.unbounded == ()
    assert any("into its bounds 0:0.5" in note for note in data.notes)


@pytest.mark.parametrize(
    ("arguments", "field", "message"),
    [
        ({"y": range(ROWS)}, "target", "60 different values"),
        ({"y": cycle("a")}, "target", "two or more classes"),
        ({"x": cycle(1)}, "features", "only one value"),
        ({"x": cycle(1e300, 1)}, "ignore", "beyond"),
        ({"roles": {"ignore": "q"}}, "ignore", "no column 'q'"),
        ({"roles": {"split": "y"}}, "split", "two roles"),
        ({"z": cycle("a", "b"), "roles": {"split": "z"}}, "split", "'train' and 'test'"),
        (
            {"z": cycle("a", "b"), "taxonomy": {"categorical": {"z": node("", "a")}}},
            "taxonomy",
            "'b'",
        ),
        ({"taxonomy": {"categorical": {"q": node("", "a")}}}, "taxonomy", "no column 'q'"),
    ],
)
def test_what_cannot_be_learnt_is_refused(arguments, field, message):
    with pytest.raises(InputError, match=message) as caught:
        read(**arguments)
    assert caught.value.field == field


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[]", "categorical"),
        pytest.param("[" * 100_000, "levels deep", id="nested"),
        pytest.param(" " * 2**21, "larger", id="long"),
        ('{"categorical": {"z": 3}}', "where a node belongs"),
        (json.dumps({"categorical": {"z": node("", "a", "A")}}), "twice"),
        ('{"numeric_bounds": {"x": {"min": 0, "max": NaN}}}', "below"),
    ],
)
def test_a_faulty_taxonomy_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_taxonomy(text)


TREE = {"categorical": {"z": {"name": "any", "children": [{"name": "a"}, {"name": "b"}]}}}


@pytest.mark.parametrize(
    ("taxonomy", "key", "meant"),
    [
        (TREE | {"numeric_bound": {}}, "numeric_bound", "numeric_bounds"),
        (TREE | {"Numeric-Bounds": {}}, "Numeric-Bounds", "numeric_bounds"),
        ({"numeric_bounds": {}, "categories": {}}, "categories", "categorical"),
        ({"categorical": {"z": {"name": "any", "childern": []}}}, "childern", "children"),
        ({"categorical": {"z": {"children": [{"name": "a", "child": []}]}}}, "child", "children"),
        ({"categorical": {"z": {"nmae": "any", "children": [{"name": "a"}]}}}, "nmae", "name"),
    ],
)
def test_a_misspelt_key_is_refused_with_the_right_one(taxonomy, key, meant):
    with pytest.raises(InputError, match=f"'{key}'.* mean '{meant}'"):
        read_taxonomy(json.dumps(taxonomy)).check_spelling()


def test_other_unknown_keys_get_a_note_and_credits_none():
    bounds = {"numeric_bounds": {"x": {"min": 0, "max": 1, "maximum": 9}}}
    taxonomy = TREE | bounds | {"version": 2, "credit": "Ann", "notes": []}
    read_taxonomy(json.dumps(taxonomy)).check_spelling()
    assert read(taxonomy, z=cycle("a", "a", "b")).notes == (
        "The taxonomy's key 'version' at its top is not used.",
        "The taxonomy's key 'maximum' in the bounds of 'x' is not used.",
    )
