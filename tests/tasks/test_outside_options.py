"""Options and columns as another package may declare them."""

from typing import Literal, Optional

import pytest

from dpcomp import InputError
from dpcomp.planning.planner import TableReader
from dpcomp.planning.sources import open_content
from dpcomp.plugins import TaskOptions, column, option


class Declared(TaskOptions):
    size: int = option(..., "Required.")
    norm: Literal["L1", "L2"] = option("L1", "A choice.")
    ways: tuple[int, ...] = option((), "Some numbers.", among=[1, 2])
    least: Optional[int] = option(None, "Optional.", low=1)  # noqa: UP045
    first: str | None = column("Needed.")
    second: str | None = column("Optional.", unset="none")


def test_choices_keep_their_spelling_and_type():
    read = Declared.parse(size="3", norm="l2", ways="2,1")
    assert (read.norm, read.ways) == ("L2", (2, 1))
    assert Declared.parse(**read.texts) == read


@pytest.mark.parametrize(
    ("given", "field", "words"),
    [
        ({"size": None}, "size", "Give a value for size"),
        ({"norm": "L3"}, "norm", "Choose from L1, L2"),
        ({"least": -5}, "least", "a whole number of at least 1"),
    ],
)
def test_a_refusal_names_its_field_and_cause(given, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        Declared.parse(**{"size": 1} | given)
    assert refusal.value.field == field


def reader(**columns):
    table = open_content(b"n,day,town\n1,2024-01-31,Ely\n2,,Ayr\n3,2024-02-01,ayr\n")
    return TableReader(table, Declared.parse(size=1, **columns))


def test_a_task_reads_numbers_dates_and_categories():
    table = reader(first="DAY", second="town")
    frame = table.frame("first", "second")
    assert frame["first"].dt.day.tolist() == [31, 1]
    assert frame["second"].str.lower().tolist() == ["ely", "ayr"]
    assert "Dropped 1 row" in table.notes[-1]
    assert reader(first="n").numbers("first", "second").tolist() == [[1], [2], [3]]


@pytest.mark.parametrize("second", ["town", "day", "absent"])
def test_a_column_that_does_not_fit_is_blamed_on_its_option(second):
    with pytest.raises(InputError, match=second) as refusal:
        reader(first="n", second=second).numbers("first", "second")
    assert refusal.value.field == "second"
