"""The files in `misread` have invented values, in the layouts that offices and researchers use."""

import json
from pathlib import Path

import pandas as pd
import pytest

from dpcomp.errors import InputError
from dpcomp.planning.histograms import bin_data
from dpcomp.planning.sources import describe, open_source
from dpcomp.tasks.ranges.options import RangeOptions

FOLDER = Path(__file__).with_name("misread")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def binned(source, column, weight=""):
    return bin_data(open_source(source), RangeOptions(columns=column, weight=weight)).histogram


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_gives_its_right_answer(name):
    described = describe(open_source(FOLDER / name))
    columns = {each["name"]: each for each in described["columns"]}
    for right in EXPECTED[name]:
        found = {**columns[right["column"]], "column": right["column"], "rows": described["rows"]}
        assert {key: found[key] for key in right} == right


@pytest.mark.parametrize(
    ("name", "column", "weight", "total", "note"),
    [
        ("totals-in-notes-column.txt", "Year", "Cases", 163, "Totals were left out: 3 rows"),
        ("top-coded-age.csv", "age", "people", 3150, "top code, such as '90+'"),
        ("subtotal-is-a-procedure.csv", "age", "", 9, "look like totals count as records"),
        ("quoted-thousands.csv", "TOTAL", "", 6, "commas for thousands"),
        ("flagged-values.tsv", "2032", "", 6, "flag, such as '4.6 p'"),
        ("none-is-a-level.csv", "pain", "", 6, "rising order"),
    ],
)
def test_a_run_counts_the_records_and_says_what_it_decided(name, column, weight, total, note):
    histogram = binned(FOLDER / name, column, weight)
    assert histogram.counts.sum() == total
    assert note in " ".join(histogram.notes)


def test_fixed_widths_are_read_by_position():
    table = open_source(FOLDER / "fixed-width-names.txt")
    second = table.describe().columns[1]
    assert (second.count, second.min, second.max) == (6, 490, 9100)
    assert table.preview()[3] == ["00003", "490", "30", "Long Stone Hill Area", "BB"]


@pytest.mark.parametrize("given", [Path, pd.read_parquet])
def test_declared_types_win(given):
    source = given(FOLDER / "ordered-and-duration.parquet")
    (school,) = binned(source, "school").axes
    assert school.labels == ("primary", "secondary", "tertiary", "doctorate")
    stay = {each.name: each for each in open_source(source).describe().columns}["stay"]
    assert (stay.type, stay.count, stay.min, stay.max) == ("number", 6, 1, 30)


def test_fractional_weights_get_a_remedy():
    with pytest.raises(InputError, match="Round the weights, or leave the weight out"):
        binned(FOLDER / "fractional-weights.csv", "age", "wt")
