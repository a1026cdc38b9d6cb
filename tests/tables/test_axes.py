"""Dates and categories as axes, and rows that are counts already."""

import numpy as np
import pandas as pd
import pytest

from dpcomp.errors import InputError
from dpcomp.planning.histograms import bin_data
from dpcomp.planning.sources import open_source
from dpcomp.tables import spool
from dpcomp.tasks.ranges.options import RangeOptions


def binned(columns, /, **options):
    return bin_data(open_source(pd.DataFrame(columns)), RangeOptions.parse(**options))


def cells(columns, /, **options):
    histogram = binned(columns, **options).histogram
    (axis,) = histogram.axes
    return dict(zip(axis.shown(axis.edges[:-1]), histogram.counts.tolist(), strict=True))


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["28/02/2024", "01/03/2024", "28/02/2024", "29/02/2024"], ["2024-02-28", "2024-03-01", 3]),
        (["Jan 2024", "Feb 2024", "Apr 2024"], ["2024-01", "2024-04", 4]),
        (["31.01.2024", "29.02.2024", "30.04.2024"], ["2024-01", "2024-04", 4]),
        (["31.12.1950", "31.12.1951", "31.12.1953"], ["1950-12", "1953-12", 4]),
        (["2024-Q1", "2024-Q2", "2024-Q4"], ["2024-01", "2024-10", 4]),
        (
            ["2024-01-01 22:00", "2024-01-01 23:00", "2024-01-02 01:00"],
            ["2024-01-01T22:00:00", "2024-01-02T01:00:00", 4],
        ),
    ],
)
def test_dates_take_the_cells_of_their_own_period(dates, expected):
    found = cells({"when": dates})
    assert [min(found), max(found), len(found)] == expected
    assert sum(found.values()) == len(dates)


def test_bounds_of_dates_take_in_their_whole_last_day():
    times = pd.to_datetime(["2023-12-31 23:00", "2024-01-01 08:00", "2024-01-02 23:59"])
    histogram = binned({"t": times}, bounds="2024-01-01:2024-01-02", domain=2).histogram
    assert histogram.counts.tolist() == [2, 1]
    assert histogram.notes[0].startswith("Clamped 1 row")
    assert len(cells({"t": ["2024-03-05", "2024-03-06"]}, bounds="2023:2024")) == 366


def test_a_stray_date_brings_bounds_that_can_be_typed():
    days = {"t": [pd.Timestamp("1900-01-01"), *pd.date_range("2024-01-01", periods=400)]}
    assert len(cells(days, bounds=binned(days).tighter_bounds)) == 397


@pytest.mark.parametrize(
    "order",
    [
        ["Leeds", "oslo", "Rome"],
        ["Mon", "Tue", "Fri"],
        ["<18", "18-24", "65+"],
        ["$500-$4,999", "$5,000-$9,999", "$1M+"],
        ["2008-09", "2009-10", "2010-11"],
        ["Jan", "Feb", "Dec"],
        ["Low", "Medium", "High"],
        ["Strongly disagree", "Neutral", "Agree"],
        ["0-4 y", "5-9 y", "10-14 y"],
    ],
)
def test_categories_stand_in_their_natural_order(order):
    found = cells({"kind": [*order[::-1], order[0].upper(), None]})
    assert list(found.items()) == list(zip(order, [2, 1, 1], strict=True))


def test_a_category_and_a_date_make_a_grid():
    columns = {"city": ["b", "a", "b"], "day": ["2024-01-01", "2024-01-02", "2024-01-02"]}
    assert binned(columns, columns="city,day").histogram.counts.tolist() == [[0, 1], [1, 1]]


def test_counted_rows_give_the_histogram_of_their_records(monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY", 64)
    records = pd.DataFrame(np.random.default_rng(0).poisson(9, (500, 2)), columns=["x", "y"])
    counted = records.value_counts().reset_index()
    options = {"columns": "x,y", "domain": "5x4"}
    weighted = binned(counted, weight="Count", **options).histogram
    assert weighted.counts.tolist() == binned(records, **options).histogram.counts.tolist()
    assert "choose it as the weight" in binned(counted, **options).notes[0]


def test_a_row_of_no_records_keeps_its_cell():
    assert cells({"x": [1, 2, 3, 4], "n": [0, 5, 0, None]}, weight="n") == {1: 0, 2: 5, 3: 0}


@pytest.mark.parametrize(
    ("options", "field", "cause"),
    [
        ({"columns": "x", "weight": "share"}, "weight", "holds 0.5"),
        ({"columns": "x", "weight": "kind"}, "weight", "holds text"),
        ({"columns": "x", "weight": "x"}, "weight", "both"),
        ({"columns": "kind", "bounds": "0:1"}, "bounds", "categories"),
        ({"columns": "day", "bounds": "0:1"}, "bounds", "holds dates"),
        ({"columns": "day", "bounds": "2024-02-30:2024-03-01"}, "bounds", "Cannot read"),
        ({"columns": "x", "bounds": "2024-01-01:2024-03-01"}, "bounds", "cannot be dates"),
        ({"columns": "name"}, "columns", "over 1,000 different texts"),
    ],
)
def test_a_refusal_names_the_option(options, field, cause):
    names = [f"n{n}" for n in range(1001)]
    columns = {"x": 1, "share": 0.5, "kind": "a", "day": "2024-01-01", "name": names}
    with pytest.raises(InputError, match=cause) as refusal:
        binned(columns, **options)
    assert refusal.value.field == field
