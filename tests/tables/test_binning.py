from typing import Any

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from dpcomp.errors import InputError
from dpcomp.tables.axes import Values
from dpcomp.tables.binning import tighter_bounds
from dpcomp.tables.opening import open_table
from tests.tables.support import bin_columns, records


def column(values: ArrayLike) -> Values:
    return np.asarray(values, dtype=float).reshape(-1, 1)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    lo=st.integers(-1000, 1000),
    step=st.sampled_from([1, 5, 100]),
    count=st.integers(1, 2000),
    domain=st.none() | st.tuples(st.integers(1, 600)),
)
def test_whole_numbers_fill_cells_evenly(
    lo: int, step: int, count: int, domain: tuple[int] | None
) -> None:
    counts = bin_columns(["n"], column(lo + step * np.arange(count)), domain=domain).counts
    assert counts.sum() == count
    assert counts.min() >= max(1, counts.max() - 1)


def test_a_domain_shrinks_to_the_values_there_are() -> None:
    histogram = bin_columns(["age"], column(range(17, 91)), domain=(512,))
    assert histogram.counts.tolist() == [1] * 74
    assert "74 in place of 512" in histogram.notes[-1]


@pytest.mark.parametrize("bounds", [(20_000, 79_000), (19_500, 79_999)])
def test_bounds_leave_no_stripes_between_multiples(bounds: tuple[int, int]) -> None:
    histogram = bin_columns(["pay"], column([*range(20_000, 80_000, 1000), 123_456]), [bounds])
    assert histogram.counts.tolist() == [1] * 59 + [2]


def test_a_few_values_do_not_narrow_the_bounds() -> None:
    assert bin_columns(["n"], column([10, 90]), [(0, 100)]).counts.shape == (101,)
    assert bin_columns(["n"], column([500]), [(0, 100)]).counts[-1] == 1


def test_a_stray_fraction_among_whole_numbers_is_named() -> None:
    notes = bin_columns(["age"], column([*range(17, 91), 30.5])).notes
    assert "1 row, such as 30.5" in notes[-1]


def test_continuous_columns_agree_with_numpy() -> None:
    values = np.random.default_rng(0).normal(size=(500, 2))
    expected, _ = np.histogramdd(values, bins=(8, 5))
    assert np.array_equal(bin_columns(["x", "y"], values, domain=(8, 5)).counts, expected)
    assert bin_columns(["x", "y"], values).counts.shape == (64, 64)
    assert bin_columns(["x"], values[:, :1]).counts.shape == (512,)


@pytest.mark.parametrize("value", [7, 0.5])
def test_a_constant_column_has_one_cell(value: float) -> None:
    assert bin_columns(["x"], column([value] * 3)).counts.tolist() == [3]


def test_dropped_and_clamped_rows_are_counted() -> None:
    cells = [*map(str, range(100)), "inf", "NaN", "", "250"]
    text = "kind,x\n" + "".join(f"a,{cell}\n" for cell in cells)
    histogram = bin_columns(["x"], open_table(text.encode()).numbers(["x"]).values, [(0, 99)])
    assert histogram.counts.tolist() == [1] * 99 + [2]
    assert histogram.notes == (
        "Dropped 3 rows with a missing, unreadable or infinite value.",
        "Clamped 1 row with x outside 0 to 99 into the nearest cell.",
    )


def test_a_row_is_dropped_if_either_column_is_missing() -> None:
    histogram = bin_columns(["x", "y"], np.array([[1, 1], [np.nan, 9], [9, np.nan], [2, 2]]))
    assert histogram.counts.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("highest", [15_000, 100_000])
def test_one_huge_income_brings_an_offer_of_tighter_bounds(highest: int) -> None:
    incomes = column([*np.random.default_rng(0).integers(0, highest, 999), 9_876_543])
    histogram = bin_columns(["income"], incomes)
    assert "read from the data" in histogram.notes[0]
    offered = tighter_bounds(histogram, records(["income"], incomes))
    assert offered
    assert 0.9 * highest < offered[0][1] < highest
    tightened = bin_columns(["income"], incomes, offered)
    assert tightened.counts.sum() == 1000
    assert tighter_bounds(tightened, records(["income"], incomes)) is None


def test_no_bounds_are_offered_for_well_spread_values() -> None:
    values = column(np.random.default_rng(0).lognormal(size=1000))
    assert tighter_bounds(bin_columns(["x"], values), records(["x"], values)) is None


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"bounds": [(5, 1)]}, "bounds"),
        ({"bounds": [(np.nan, 1)]}, "bounds"),
        ({"bounds": [(0, np.inf)]}, "bounds"),
        ({"bounds": [(0, 1), (0, 1)]}, "bounds"),
        ({"domain": (0,)}, "domain"),
        ({"domain": (4, 4)}, "domain"),
        ({"domain": (2**21,)}, "domain"),
        ({"values": column([np.nan])}, "columns"),
        ({"names": ["x", "y", "z"], "values": np.ones((2, 3))}, "columns"),
    ],
)
def test_a_refusal_names_the_option(options: dict[str, Any], field: str) -> None:
    arguments: dict[str, Any] = {"names": ["x"], "values": column([1, 2])}
    with pytest.raises(InputError) as refusal:
        bin_columns(**arguments | options)
    assert refusal.value.field == field
