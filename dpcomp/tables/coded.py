"""Any number of columns as small whole numbers, by a schema. No value is a category too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.axes import Values, in_unit
from dpcomp.tables.counting import read_ahead, read_records
from dpcomp.tables.histogram import Axis
from dpcomp.tables.schema import NO_VALUE, Schema
from dpcomp.tables.table import Table
from dpcomp.wording import PublicNote, counted, listed

MAX_SIZE = 2**16 - 2
_DROPPED = MAX_SIZE + 1


@dataclass(frozen=True, eq=False)
class Coded:
    labels: dict[str, list[str]]
    """By column, the name of each code."""
    codes: NDArray[np.uint16]
    """Columns × rows."""
    is_kept: NDArray[np.bool_]
    """Of the table's rows. One with a category that the schema does not list is dropped."""
    notes: list[str]


def code_table(table: Table, names: Sequence[str], schema: Schema, most_values: int) -> Coded:
    entries = schema.of_columns(names).entries
    with_gaps = Schema({name: _with_no_value(entry) for name, entry in entries.items()})
    read_ahead(table, names, with_gaps)
    labels, columns, notes, undeclared = {}, [], [], []
    for name in names:
        if (axis := schema.axis(name)).cells >= MAX_SIZE:
            raise InputError(
                f"{name} has {axis.cells:,} cells. Give it under {MAX_SIZE:,}.", "schema"
            )
        records = read_records(table, [name], None, suggests_weight=False, schema=with_gaps)
        values = np.concatenate([run for (run,) in records.runs()])
        if len(values) * len(names) > most_values:
            raise InputError(
                f"These columns hold over {most_values:,} values. Choose fewer.", "columns"
            )
        codes, labels[name], remarks = (
            _listed(values, axis) if axis.labels else _binned(values, axis)
        )
        if schema.takes_missing(name) or (codes == axis.cells).any():
            labels[name].append(NO_VALUE)
            undeclared += [name] * (not schema.takes_missing(name))
        columns.append(codes)
        notes += [*records.notes, *remarks]
    if undeclared:
        gaps = f"The schema has no cell for the rows with no value in {listed(undeclared)}."
        notes.append(PublicNote(f"{gaps} They get one here, but a real release leaves them out."))
    if with_cell := [name for name in names if NO_VALUE in labels[name] and name not in undeclared]:
        notes.append(PublicNote(f"No value is a category of its own in {listed(with_cell)}."))
    stacked = np.stack(columns)
    is_kept = (stacked != _DROPPED).all(axis=0)
    if not is_kept.any():
        raise InputError("No row has only categories that the schema lists. List them.", "schema")
    return Coded(labels, stacked.compress(is_kept, axis=1), is_kept, list(dict.fromkeys(notes)))


def _with_no_value(entry: object) -> object:
    is_lacking = isinstance(entry, list) and not {None, NO_VALUE} & {*entry}
    return [*entry, None] if isinstance(entry, list) and is_lacking else entry


_Column = tuple[NDArray[np.uint16], list[str], list[str]]
"""Its codes, their names, and notes."""


def _listed(places: Values, axis: Axis) -> _Column:
    return np.nan_to_num(places, nan=_DROPPED).astype(np.uint16), list(axis.labels), []


def _binned(values: Values, axis: Axis) -> _Column:
    is_given = np.isfinite(values)
    given, codes = in_unit(values[is_given], axis.unit), np.full(len(values), axis.cells, np.uint16)
    codes[is_given] = axis.cell_of(given)
    notes: list[str] = []
    if outside := np.count_nonzero((given < axis.lo) | (given > axis.hi)):
        moved = counted(int(outside), "row")
        notes.append(
            PublicNote(f"Clamped {moved} with {axis.name} out of bounds into the nearest bin.")
        )
    return codes, bin_names(axis, is_whole=not (given % 1).any()), notes


def bin_names(axis: Axis, *, is_whole: bool) -> list[str]:
    """Each has its first value and its last, or for fractions the next bin's first."""
    edges = axis.edges
    step = axis.step or int(is_whole and not (edges % 1).any())
    lasts = edges[1:] - step
    if axis.unit:
        ends = [[*map(str, axis.shown(each))] for each in (edges[:-1], lasts)]
    else:
        ends = [[f"{value:.10g}" for value in each] for each in (edges[:-1], lasts)]
    between = " to " if step else " to under "
    return [a if a == b else f"{a}{between}{b}" for a, b in zip(*ends, strict=True)]
