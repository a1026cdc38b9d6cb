"""From columns to a histogram, in a few passes over runs of rows."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.axes import Bounds, Extent, Values, Variable, in_unit, unit_of_dates
from dpcomp.tables.counts import MAX_RECORDS
from dpcomp.tables.histogram import Axis, Histogram, fit_domain
from dpcomp.tables.people import MAX_ROWS, People
from dpcomp.wording import PublicNote, counted

DEFAULT_CELLS_PER_AXIS = {1: 512, 2: 64}
_CROWDED_SHARE = 0.9
_OUTLYING_SHARE = 0.005
_SLIVER_OF_AXIS = 0.05
_STRAY_SHARE = 0.05
_ROWS_FOR_QUANTILES = 200_000
_PERIODS = {"s": "whole seconds", "D": "whole days", "M": "whole months"}

Weights = NDArray[np.int64]


@dataclass(frozen=True)
class Records:
    variables: Sequence[Variable]
    runs: Callable[[], Iterable[Sequence[Values]]]
    """From the first row: each variable's values, any people and any weights. NaN is no value."""
    weight: str | None = None
    notes: Sequence[str] = ()

    def complete(self, units: Sequence[str] = ()) -> Iterator[tuple[list[Values], Weights]]:
        """The runs without the rows that lack a value. With `units`, the variables' alone."""
        for run in self.runs():
            usable = np.logical_and.reduce([np.isfinite(values) for values in run])
            columns = list(run) if usable.all() else [values[usable] for values in run]
            if len(columns[0]):
                weights = (
                    self._whole(columns.pop()) if self.weight else np.ones(len(columns[0]), int)
                )
                yield ([*map(in_unit, columns, units)] if units else columns), weights

    def _whole(self, weights: Values) -> Weights:
        if (unusable := (weights < 0) | (weights % 1 > 0) | (weights > MAX_RECORDS)).any():
            raise InputError(
                f"Column {self.weight!r} holds {weights[unusable.argmax()]:g}. A weight is a "
                "number of records: a whole number, zero or more. Round the weights, or leave the "
                "weight out to count each row once.",
                "weight",
            )
        return weights.astype(np.int64)


def bin_records(
    records: Records,
    bounds: Sequence[Bounds | None] | None = None,
    domain: tuple[int, ...] | None = None,
) -> Histogram:
    """Count the rows, one variable to an axis.

    A row with a missing value is dropped, and a value beyond its bounds is counted in the nearest
    cell. The notes say how often each happened.
    """
    dimensions = len(records.variables)
    if dimensions not in DEFAULT_CELLS_PER_AXIS:
        raise InputError(f"Choose one or two columns, not {dimensions}.", "columns")
    if bounds and len(bounds) != dimensions:
        raise InputError(
            f"Give one pair of bounds for each column: {dimensions} here, not {len(bounds)}.",
            "bounds",
        )
    sizes = fit_domain(domain, dimensions) if domain else [None] * dimensions
    extents, rows = _measure(records, bounds or [None] * dimensions)
    most = DEFAULT_CELLS_PER_AXIS[dimensions]
    axes = tuple(extent.axis(size, most) for extent, size in zip(extents, sizes, strict=True))
    shape = fit_domain(tuple(axis.cells for axis in axes), dimensions)

    counts, clamped = np.zeros(math.prod(shape), np.int64), [0] * dimensions
    for columns, weights in records.complete([axis.unit for axis in axes]):
        for index, (axis, values) in enumerate(zip(axes, columns, strict=True)):
            clamped[index] += int(np.count_nonzero((values < axis.lo) | (values > axis.hi)))
        np.add.at(counts, _cells_of(axes, columns), weights)

    notes = list(records.notes)
    if dropped := sum(len(run[0]) for run in records.runs()) - rows:
        has_list = any(each.axis and each.labels for each in records.variables)
        faults = "missing or unlisted" if has_list else "missing, unreadable or infinite"
        note = f"Dropped {counted(dropped, 'row')} with a {faults} value."
        if records.weight:
            weighed = sum(run[-1][np.isfinite(run[-1])].sum() for run in records.runs())
            note += f" By their weights, that is {weighed - counts.sum():,.0f} records."
        notes.append(PublicNote(note))
    for facts in zip(axes, extents, sizes, clamped, strict=True):
        notes += _notes(*facts, rows)
    return Histogram(counts.reshape(shape), axes, tuple(notes))


def _cells_of(axes: Sequence[Axis], columns: Sequence[Values]) -> NDArray[np.intp]:
    cells = np.zeros(len(columns[0]), np.intp)
    for axis, values in zip(axes, columns, strict=True):
        cells = cells * axis.cells + axis.cell_of(values)
    return cells


def cells_by_person(records: Records, histogram: Histogram) -> People:
    """Of records that were read with a person."""
    if histogram.counts.sum() > MAX_ROWS or not histogram.counts.any():
        raise InputError(f"People can be told apart in 1 to {MAX_ROWS:,} records.", "person")
    axes = histogram.axes
    runs = [
        np.stack([_cells_of(axes, columns), people.astype(np.intp)]).repeat(weights, axis=1)
        for (*columns, people), weights in records.complete([*(x.unit for x in axes), ""])
    ]
    return People.grouping(*np.concatenate(runs, axis=1))


def _measure(records: Records, bounds: Sequence[Bounds | None]) -> tuple[list[Extent], int]:
    extents = []
    for index, variable in enumerate(records.variables):
        runs = (columns[index] for columns, _ in records.complete())
        public = variable.axis
        unit = public.unit if public else unit_of_dates(runs) if variable.is_date else ""
        extents.append(Extent(variable, unit, bounds[index]))
    rows, total = 0, 0.0
    for columns, weights in records.complete([extent.unit for extent in extents]):
        rows, total = rows + len(weights), total + float(weights.sum(dtype=float))
        for extent, values in zip(extents, columns, strict=True):
            extent.add(values)
    if not rows:
        names = " and ".join(variable.name for variable in records.variables)
        raise InputError(f"No row has a value in {names}. Choose other columns.", "columns")
    if total > MAX_RECORDS:
        raise InputError(f"The weights add up to over {MAX_RECORDS:,} records.", "weight")
    return extents, rows


def tighter_bounds(histogram: Histogram, records: Records) -> list[Bounds | None] | None:
    """Bounds without the outliers, where those crowd nearly all records into very few cells."""
    counts, axes = histogram.counts, histogram.axes
    stride = 1 if records.weight else math.ceil(counts.sum() / _ROWS_FOR_QUANTILES)
    sample = [
        np.stack([each[::stride] for each in (*columns, weights)])
        for columns, weights in records.complete([axis.unit for axis in axes])
    ]
    *columns, weights = np.concatenate(sample, axis=1)
    offered: list[Bounds | None] = []
    helps = False
    for index, (axis, column) in enumerate(zip(axes, columns, strict=True)):
        lo, hi = _inner_range(column, weights)
        fullest = counts.swapaxes(0, index).reshape(axis.cells, -1).sum(axis=1).max()
        share = 0.5 if fullest >= _CROWDED_SHARE * counts.sum() else _SLIVER_OF_AXIS
        if not axis.labels and 0 < hi - lo < (axis.hi - axis.lo) * share:
            axis, helps = dataclasses.replace(axis, lo=lo, hi=hi), True
        # Equal bounds would be refused, so a constant column's are left to the data.
        is_range = axis.lo < axis.hi and not axis.labels
        offered.append((axis.end(axis.lo), axis.end(axis.hi)) if is_range else None)
    return offered if helps else None


def _inner_range(values: Values, weights: Values) -> tuple[float, float]:
    order = np.argsort(values)
    passed = weights[order].cumsum()
    outlying = math.ceil(_OUTLYING_SHARE * (passed[-1] - 1))
    places = np.searchsorted(passed, [outlying, passed[-1] - 1 - outlying], side="right")
    lo, hi = values[order[places.clip(max=len(order) - 1)]]
    return float(lo), float(hi)


def _notes(axis: Axis, extent: Extent, size: int | None, clamped: int, rows: int) -> Iterator[str]:
    span = " to ".join(
        str(axis.end(end)) if axis.unit else f"{end:,.15g}" for end in (axis.lo, axis.hi)
    )
    if not extent.given and not axis.labels:
        yield PublicNote(
            f"The bounds of {axis.name}, {span}, were read from the data, which is not private."
        )
    elif clamped:
        moved = counted(clamped, "row")
        yield PublicNote(f"Clamped {moved} with {axis.name} outside {span} into the nearest cell.")
    if size and axis.cells < size:
        yield PublicNote(
            f"{axis.name} has one cell for each value it can take: {axis.cells:,} in place of "
            f"{size:,}."
        )
    elif extent.variable.axis:
        return
    elif axis.step and axis.values % axis.cells and (each := axis.values // axis.cells) < 10:
        what = "categories" if axis.labels else _PERIODS.get(axis.unit, "whole numbers")
        yield PublicNote(
            f"{axis.name} takes {what}, and each cell holds {each} or {each + 1} of them."
        )
    elif axis.cells > axis.hi - axis.lo + 1 and 0 < extent.fractions < _STRAY_SHARE * rows:
        yield (
            f"{axis.name} holds whole numbers but for {counted(extent.fractions, 'row')}, such as "
            f"{extent.first_fraction:,.15g}, so many cells stay empty. Round those, or use fewer "
            "cells."
        )
