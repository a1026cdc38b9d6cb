"""A table's columns of any type, made ready to be counted."""

import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dpcomp.errors import InputError, blame
from dpcomp.tables.axes import Variable
from dpcomp.tables.binning import Records
from dpcomp.tables.categories import Categories
from dpcomp.tables.cells import NUMBER_STYLES, Floats, fold, quote
from dpcomp.tables.orders import in_order
from dpcomp.tables.table import Spooled, Table
from dpcomp.tables.taxonomy import MAX_CATEGORIES
from dpcomp.wording import PublicNote

_NAMES_OF_COUNTS = {"count", "counts", "n", "freq", "frequency", "records", "anzahl"}
_LABELS_LISTED = 6

_Runs = Callable[[], Iterator[Floats]]


def read_records(
    table: Table, names: Sequence[str], weight: str | None, *, suggests_weight: bool = True
) -> Records:
    with blame("columns"):
        columns, notes = table.spool([*names, *filter(None, [weight])])
        read = [_variable(table, column, notes) for column in columns[: len(names)]]
    variables, readers = map(list, zip(*read, strict=True))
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
    runs = functools.partial(_places, found, labels, column.spool.lengths)
    return Variable(name, labels=labels), runs


def _places(found: Categories, labels: Sequence[str], lengths: Sequence[int]) -> Iterator[Floats]:
    places = np.array([*map(labels.index, found.names), np.nan])
    return (places[codes] for codes in np.split(found.codes, np.cumsum(lengths)[:-1]))
