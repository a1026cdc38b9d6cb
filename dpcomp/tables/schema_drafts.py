"""A first schema, read from the data, for its owner to correct."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from dpcomp.errors import InputError
from dpcomp.tables.axes import Extent, unit_of_dates
from dpcomp.tables.counting import read_ahead, read_records
from dpcomp.tables.histogram import Axis
from dpcomp.tables.identifiers import identifiers
from dpcomp.tables.schema import MISSING, Schema, entry_of
from dpcomp.tables.table import Table
from dpcomp.wording import listed

BINS = 100


def draft_schema(
    table: Table, columns: Sequence[str] = (), bins: int = BINS, without: Collection[str] = ()
) -> tuple[Schema, list[str]]:
    """With notes. Without `columns`, it has all that can be counted and name no person."""
    entries, notes = {}, []
    ids = [] if columns else [name for name in identifiers(table) if name not in without]
    names = columns or [name for name in table.names if name not in (*ids, *without)]
    read_ahead(table, names)
    if ids:
        notes.append(f"Left out as identifiers: {listed(ids)}.")
    for name in names:
        try:
            entries[name] = _entry(table, name, bins)
        except InputError as error:
            if columns:
                raise
            notes.append(f"Left out {name!r}. {error}")
    if not entries:
        raise InputError(" ".join(["No column can be counted.", *notes]))
    return Schema(entries, is_draft=True), notes


def _entry(table: Table, name: str, bins: int) -> Any:
    records = read_records(table, [name], None, suggests_weight=False)
    (variable,) = records.variables
    has_gaps = any(np.isnan(values).any() for (values,) in records.runs())
    if variable.labels:
        return [*variable.labels, *[None] * has_gaps]
    unit = unit_of_dates(x for (x,), _ in records.complete()) if variable.is_date else ""
    extent = Extent(variable, unit, None)
    for (values,), _ in records.complete([unit]):
        extent.add(values)
    axis = extent.axis(None, bins)
    is_exact = unit or (axis.step and axis.values == axis.cells)
    entry = entry_of(axis) if is_exact else _round_bins(axis, bins)
    if not has_gaps:
        return entry
    return ({"bounds": [0, entry], "bins": entry} if isinstance(entry, int) else entry) | {
        MISSING: True
    }


def _round_bins(axis: Axis, most: int) -> dict[str, Any]:
    """Of a width such as 5 or 200, so that the bounds are no one record's values."""
    least = (axis.hi - axis.lo or abs(axis.hi) or 1) / most
    power = 10.0 ** math.floor(math.log10(least))
    for factor in (1, 2, 5, 10, 20):
        width = factor * power
        first, last = math.floor(axis.lo / width), math.floor(axis.hi / width) + 1
        if last - first <= most:
            break
    ends = [float(f"{end * width:.12g}") for end in (first, last)]
    return {"bounds": [int(end) if end % 1 == 0 else end for end in ends], "bins": last - first}
