"""Lists of numbers whose commas could be thousands marks or decimal commas."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dpcomp
from dpcomp.errors import InputError
from dpcomp.planning.common_options import epsilons_text
from dpcomp.spelling import option_text
from dpcomp.tasks.ensembles.options import EnsembleOptions
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.resampling.options import ResamplingOptions


def options_with(name):
    return EnsembleOptions if name in EnsembleOptions.declared() else ResamplingOptions


@pytest.mark.parametrize(
    ("name", "text", "values", "one", "several"),
    [
        ("size", "2,100", (2, 100), "2100", "2, 100"),
        ("size", "100,200", (100, 200), "100200", "100, 200"),
        ("size", "500, 2,050", (500, 2, 50), "2050", "2, 50"),
        ("attributes", "1,100", (1, 100), "1100", "1, 100"),
        ("specializations", "1,000", (1, 0), "1000", "1, 0"),
    ],
)
def test_a_form_asks_and_a_program_is_told(name, text, values, one, several):
    kind = options_with(name)
    read = kind.parse(**{name: text})
    assert getattr(read, name) == values
    with pytest.raises(InputError) as refusal:
        kind.parse_strictly(**{name: text})
    assert refusal.value.field == name
    for message in (*read.notes, str(refusal.value)):
        assert f"write {one}," in message
        assert f"“{several}”" in message
    assert len(read.notes) == 1
    assert getattr(kind.parse_strictly(**{name: one}), name) == (float(one),)
    assert len(getattr(kind.parse_strictly(**{name: several}), name)) == 2


@pytest.mark.parametrize(("name", "one", "two"), [("epsilons", 1, 5), ("bandwidth", 2, 25)])
def test_a_possible_decimal_comma_is_a_list_with_a_note(name, one, two):
    read = options_with(name).parse_strictly(**{name: f"{one},{two}"})
    assert getattr(read, name) == (one, two)
    (note,) = read.notes
    assert f"write {one}.{two}," in note


@pytest.mark.parametrize(
    ("name", "text", "one"),
    [
        ("size", "10,000", "10000"),
        ("size", "1,000,000", "1000000"),
        ("sites", "1,000", "1000"),
        ("zeros", "0,5", "0.5"),
        ("bandwidth", "0,5", "0.5"),
        ("epsilons", "0,01", "0.01"),
        ("epsilons", "0,1; 0,5", "0.1"),
    ],
)
def test_a_list_that_makes_sense_only_as_one_number_is_refused_with_that_number(name, text, one):
    with pytest.raises(InputError, match=f"A comma separates values.* write {one},"):
        options_with(name).parse(**{name: text})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("epsilons", "1,10,100"),
        ("epsilons", "1,10"),
        ("epsilons", "0.5,1"),
        ("epsilons", "1,2,5"),
        ("sites", "1,2,4"),
        ("sites", "2,100"),
        ("classes", "6,2"),
        ("size", "100,200,400"),
        ("size", "500,1000"),
        ("width", "50,100"),
    ],
)
def test_a_list_with_one_reading_passes_in_silence(name, text):
    read = options_with(name).parse_strictly(**{name: text})
    assert getattr(read, name) == tuple(map(float, text.split(",")))
    assert not read.notes


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(2, 999), min_size=1, max_size=3, unique=True))
def test_what_is_written_back_has_one_reading(sizes):
    levels = sorted(map(float, sizes))
    read = EnsembleOptions.parse_strictly(size=option_text(sizes), epsilons=option_text(levels))
    assert (read.size, read.epsilons) == (tuple(sizes), tuple(levels))
    again = RangeOptions.parse(epsilons=epsilons_text(levels))
    assert (again.epsilons, again.notes, read.notes) == (tuple(levels), [], [])


def test_the_note_reaches_the_results():
    asked = {"epsilons": "1,5", "trials": 1}
    for rows in (
        dpcomp.run([3, 4], algorithms="identity", **asked),
        dpcomp.classify("iris", schemes="noens", **asked),
    ):
        assert rows.epsilon.tolist() == [1, 5]
        assert rows.attrs["notes"][0].startswith("“1,5” in epsilons is read as a list.")
