import gzip
import re
from pathlib import Path

import numpy as np
import pytest

from dpcomp.bundled import examples
from dpcomp.errors import InputError
from dpcomp.planning.histograms import bin_data
from dpcomp.planning.sources import describe, open_content, open_source
from dpcomp.tasks.ranges.options import RangeOptions

PLACES = b'Age,"Pay, net",town\n30,100,Ayr\n31,250,Ely\n33,175,Rye\n'


def test_files_are_known_by_their_content(tmp_path):
    (tmp_path / "packed.csv").write_bytes(gzip.compress(PLACES))
    with (tmp_path / "counts.csv").open("wb") as file:
        np.save(file, np.array([[1, 2, 3], [4, 5, 6]]))
    assert describe(open_source(tmp_path / "packed.csv"))["rows"] == 3
    assert describe(open_source(str(tmp_path / "counts.csv")))["domain"] == [2, 3]


def test_a_file_goes_before_an_example_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert describe(open_source("Adult-Age"))["rows"] == 48_842
    Path("adult-age").write_bytes(PLACES)
    assert describe(open_source("adult-age"))["rows"] == 3


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("no-such-thing", "The examples are .*adult-age"),
        (Path(__file__).parent, "directory"),
        ({"a": 1}, "from a dict"),
        ([1, np.nan, 2.7, -3], r"Cell \[1\]"),
    ],
)
def test_an_unusable_source_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        open_source(source)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("AGE", ("Age",)),
        ("pay, net", ("Pay, net",)),
        ("age,Pay, net", ("Age", "Pay, net")),
        ("Pay, net, age", ("Pay, net", "Age")),
        (["PAY, NET", "age"], ("Pay, net", "Age")),
    ],
)
def test_columns_are_found_in_any_case_and_with_commas(typed, found):
    assert bin_data(open_content(PLACES), RangeOptions.parse(columns=typed)).columns == found


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (None, "Choose one or two columns from Age"),
        ("height", "no column 'height'"),
        ("age,AGE", "twice"),
        ("age,town,age", "not 3"),
    ],
)
def test_unusable_columns_are_refused(typed, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        bin_data(open_content(PLACES), RangeOptions.parse(columns=typed))
    assert refusal.value.field == "columns"


def test_the_only_number_column_need_not_be_named():
    assert bin_data(open_content(b"town,n\nAyr,4\nEly,7\n"), RangeOptions()).columns == ("n",)


@pytest.mark.parametrize("option", [{"columns": "a"}, {"bounds": "0:1"}, {"domain": "3"}])
def test_options_that_do_not_fit_counts_are_refused(option):
    with pytest.raises(InputError) as refusal:
        bin_data(open_source([1, 2, 3, 4]), RangeOptions.parse(**option))
    assert refusal.value.field in option


@pytest.mark.parametrize("columns", ["income", "income,constant"])
def test_offered_bounds_are_accepted_and_spread_the_records(columns):
    incomes = [*range(1, 99_900, 100), 9_876_543]
    table = open_content("".join(["income,constant\n", *(f"{n},7\n" for n in incomes)]).encode())
    crowded = bin_data(table, RangeOptions.parse(columns=columns))
    spread = bin_data(table, RangeOptions.parse(columns=columns, bounds=crowded.tighter_bounds))
    assert np.count_nonzero(crowded.histogram.counts) < 10
    assert np.count_nonzero(spread.histogram.counts) > 50


def test_the_examples_are_as_documented():
    page = (Path(__file__).parents[2] / "docs/datasets.md").read_text().split("\n## ")[0]
    rows = [line.split(" | ") for line in re.findall(r"^\| (`.*) \|$", page, re.MULTILINE)]
    shipped = {}
    for name, example in examples().items():
        counts = example.histogram().counts
        cells = " × ".join(f"{side:,}" for side in counts.shape)
        shipped[f"`{name}`"] = (cells, f"{counts.sum():,}", example.licence)
    assert shipped == {row[0]: (row[2], row[3], row[-1]) for row in rows}
