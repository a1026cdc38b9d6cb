"""A table's columns of any type, made ready to be counted."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dpcomp.errors import InputError, blame
from dpcomp.tables.axes import Variable
from dpcomp.tables.binning import Records
from dpcomp.tables.categories import Categories
from dpcomp.tables.cells import NUMBER_STYLES, Floats, fold, quote
from dpcomp.tables.histogram import Axis
from dpcomp.tables.orders import in_order
from dpcomp.tables.people import MAX_ROWS, person_key
from dpcomp.tables.schema import NO_VALUE, OTHER, Schema, category_key
from dpcomp.tables.table import Spooled, Table
from dpcomp.tables.taxonomy import MAX_CATEGORIES
from dpcomp.wording import PublicNote, counted, listed

_NAMES_OF_COUNTS = {"count", "counts", "n", "freq", "frequency", "records", "anzahl"}
_LABELS_LISTED, _OUTLYING_ROWS = 6, 10
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d+")

_Runs = Callable[[], Iterator[Floats]]


def read_records(
    table: Table,
    names: Sequence[str],
    weight: str | None,
    *,
    suggests_weight: bool = True,
    schema: Schema | None = None,
    person: str | None = None,
) -> Records:
    with blame("columns"):
        columns, notes = table.spool([*names, *filter(None, [weight])])
        read = [
            _described(table, column, schema.axis(name), notes)
            if schema
            else _variable(table, column, notes)
            for name, column in zip(names, columns, strict=False)
        ]
    variables, readers = map(list, zip(*read, strict=True))
    if person:
        people = read_people(table, person)
        notes += people.notes
        places = np.append(np.arange(len(people.names)), np.nan)
        readers.append(functools.partial(_runs, places, people, columns[0].spool.lengths))
    if weight:
        with blame("weight"):
            columns[-1].tally.check_numbers()
        readers.append(columns[-1].runs)
    elif suggests_weight and (
        likely := [n for n in table.names if n not in names and fold(n) in _NAMES_OF_COUNTS]
    ):
        notes.append(
            f"Each row counts as one record. If {likely[0]!r} holds the number of records, choose "
            "it as the weight."
        )
    return Records(
        variables, lambda: zip(*(runs() for runs in readers), strict=True), weight, notes
    )


def read_ahead(table: Table, names: Sequence[str], schema: Schema | None = None) -> None:
    """So that `read_records` on each of these columns alone need not parse the file again."""
    # A column's fault is raised when its turn comes.
    with contextlib.suppress(InputError):
        table.spool(names)
    known: dict[str, Sequence[str]] = {}
    for name in names:
        with contextlib.suppress(InputError):
            (column,), _ = table.spool([name])
            if labels := schema.axis(name).labels if schema else ():
                known[name] = labels
            elif not schema and column.tally.style is None:
                known[name] = ()
    if known:
        table.categories(known, MAX_ROWS if schema else MAX_CATEGORIES)


def _variable(table: Table, column: Spooled, notes: list[str]) -> tuple[Variable, _Runs]:
    name, style = column.tally.name, column.tally.style
    if style is not None:
        return Variable(name, is_date=style not in NUMBER_STYLES), column.runs
    (found,) = table.categories({name: ()}, MAX_CATEGORIES)
    if found is None:
        raise InputError(
            f"Column {name!r} holds over {MAX_CATEGORIES:,} different texts, too many for an axis. "
            "Choose another column, or group them."
        )
    labels, order = in_order(found.names, table.orders.get(name, ()))
    first = [*map(quote, labels[:_LABELS_LISTED]), *["…"] * (len(labels) > _LABELS_LISTED)]
    notes += found.notes
    notes.append(
        PublicNote(
            f"Column {name!r} holds text. Its {len(labels):,} categories stand in {order} order: "
            f"{', '.join(first)}. They were read from the data, which is not private."
        )
    )
    places = np.array([*map(labels.index, found.names), np.nan])
    return Variable(name, labels=labels), functools.partial(
        _runs, places, found, column.spool.lengths
    )


def _described(
    table: Table, column: Spooled, axis: Axis, notes: list[str]
) -> tuple[Variable, _Runs]:
    """By a schema."""
    name, style = axis.name, column.tally.style
    if axis.labels:
        found, places = listed_places(table, axis)
        notes += found.notes
        if unlisted := [x for x, at in zip(found.names, places, strict=False) if np.isnan(at)]:
            notes.append(
                f"The schema does not list {listed(unlisted[:_LABELS_LISTED])} for {name!r}, so "
                f"such rows are dropped. List them, or add the category {OTHER!r}."
            )
        runs = functools.partial(_runs, places, found, column.spool.lengths)
        return Variable(name, labels=tuple(axis.labels), axis=axis), runs
    held = "text" if style is None else "numbers" if style in NUMBER_STYLES else "dates"
    if held != (wanted := "dates" if axis.unit else "numbers"):
        raise InputError(f"The schema gives {name!r} {wanted}, but it holds {held}.", "schema")
    return Variable(name, is_date=bool(axis.unit), axis=axis), column.runs


def listed_places(table: Table, axis: Axis) -> tuple[Categories, Floats]:
    """A column's categories, each one's place on the axis or NaN, and last that of no value."""
    (found,) = table.categories({axis.name: axis.labels}, MAX_ROWS)
    assert found
    places = {category_key(label): place for place, label in enumerate(axis.labels)}
    unlisted = places.get(OTHER, np.nan)
    own = (places.get(category_key(name), unlisted) for name in found.names)
    return found, np.array([*own, places.get(NO_VALUE, np.nan)], float)


def read_people(table: Table, column: str) -> Categories:
    (found,) = table.categories({column: ()}, MAX_ROWS)
    if not found or not found.names:
        raise InputError(f"Column {column!r} names nobody. Choose another.", "person")
    if rounded := next(filter(_ROUNDED_NUMBER.fullmatch, found.names), None):
        raise InputError(
            f"Column {column!r} holds {quote(rounded)}, a number that has lost its last digits, "
            "so people would be confused. Store the identifiers as text.",
            "person",
        )
    plain = [*map(person_key, found.names)]
    names, first, places = np.unique(plain, return_index=True, return_inverse=True)
    people = Categories(tuple(found.names[x] for x in first), np.append(places, -1)[found.codes])
    notes = [note for note in found.notes if not note.endswith("count as two.")]
    if len(names) < len(plain):
        notes.append(f"In {column!r}, spellings of one number, such as 7 and 07.0, are one person.")
    return replace(people, notes=(*notes, *_doubts_on_people(column, people)))


def _doubts_on_people(column: str, people: Categories) -> Iterator[str]:
    nobody, *sizes = np.bincount(people.codes + 1).tolist()
    if nobody:
        yield PublicNote(
            f"{column!r} names nobody in {counted(nobody, 'row')}. Those are left out, also from "
            "the true counts that errors are measured against."
        )
    second, most = [0, *sorted(sizes)][-2:]
    if most > _OUTLYING_ROWS * max(second, 1):
        yield (
            f"{quote(people.names[sizes.index(most)])} has {most:,} rows, and nobody else over "
            f"{second:,}. If it stands for no one, give it as a marker of missing values."
        )


def _runs(places: Floats, found: Categories, lengths: Sequence[int]) -> Iterator[Floats]:
    return (places[codes] for codes in np.split(found.codes, np.cumsum(lengths)[:-1]))
