"""From numeric columns to a histogram."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.counts import MAX_RECORDS
from dpcomp.tables.histogram import Axis, Histogram, fit_domain

Bounds = tuple[float, float]
Values = NDArray[np.float64]

DEFAULT_CELLS_PER_AXIS = {1: 512, 2: 64}
_CROWDED_SHARE = 0.9
_OUTLYING_SHARE = 0.005
_SLIVER_OF_AXIS = 0.05
_STRAY_SHARE = 0.05
# Fewer could share a divisor by chance, and should not narrow the bounds that a user gave.
_VALUES_THAT_SHOW_A_STEP = 10


def bin_columns(
    names: Sequence[str],
    values: Values,
    bounds: Sequence[Bounds | None] | None = None,
    domain: tuple[int, ...] | None = None,
) -> Histogram:
    """Count the rows of `values`, one column to an axis.

    A row with a missing value is dropped, and a value beyond its bounds is counted in the nearest
    cell. The notes say how often each happened.
    """
    if len(names) not in DEFAULT_CELLS_PER_AXIS:
        raise InputError(f"Choose one or two columns, not {len(names)}.", "columns")
    if bounds and len(bounds) != len(names):
        raise InputError(
            f"Give one pair of bounds for each column: {len(names)} here, not {len(bounds)}.",
            "bounds",
        )
    sizes = fit_domain(domain, len(names)) if domain else [None] * len(names)
    usable = complete_rows(values)
    if not len(usable):
        raise InputError(
            f"No row has a number in {' and '.join(names)}. Choose other columns.", "columns"
        )
    notes = []
    if dropped := len(values) - len(usable):
        notes.append(f"Dropped {_rows(dropped)} with a missing, unreadable or infinite value.")
    axes, cells = [], []
    for name, column, given, size in zip(
        names, usable.T, bounds or [None] * len(names), sizes, strict=True
    ):
        axis = _axis(name, column, given, size, DEFAULT_CELLS_PER_AXIS[len(names)])
        axes.append(axis)
        cells.append(axis.cell_of(column))
        notes.extend(_notes(axis, column, given, size))
    shape = tuple(axis.cells for axis in axes)
    counts = np.bincount(np.ravel_multi_index(cells, shape), minlength=math.prod(shape))
    return Histogram(counts.reshape(shape), tuple(axes), tuple(notes))


def complete_rows(values: Values) -> Values:
    return values[np.isfinite(values).all(axis=1)]


def tighter_bounds(histogram: Histogram, values: Values) -> list[Bounds] | None:
    """Bounds without the outliers, where those crowd nearly all records into very few cells."""
    offered, helps = [], False
    for axis, column in zip(histogram.axes, complete_rows(values).T, strict=True):
        lo = float(np.quantile(column, _OUTLYING_SHARE, method="higher"))
        hi = float(np.quantile(column, 1 - _OUTLYING_SHARE, method="lower"))
        crowded = np.bincount(axis.cell_of(column)).max() >= _CROWDED_SHARE * len(column)
        narrower = 0 < hi - lo < (axis.hi - axis.lo) * (0.5 if crowded else _SLIVER_OF_AXIS)
        offered.append((lo, hi) if narrower else (axis.lo, axis.hi))
        helps |= bool(narrower)
    return offered if helps else None


def _axis(name: str, column: Values, given: Bounds | None, size: int | None, most: int) -> Axis:
    lo, hi = given or (float(column.min()), float(column.max()))
    if not lo <= hi:
        raise InputError(
            f"The bounds of {name}, {lo:g} to {hi:g}, are not a range. Give the lower one first.",
            "bounds",
        )
    if not math.isfinite(hi - lo):
        raise InputError(f"The range of {name} is too wide to bin. Give tighter bounds.", "bounds")
    is_whole = (column == np.floor(column)).all() and max(abs(lo), abs(hi)) < MAX_RECORDS / 2
    if not is_whole or math.ceil(lo) > math.floor(hi):
        return Axis(name, lo, hi, (size or most) if lo < hi else 1)
    inside = column[(lo <= column) & (column <= hi)].astype(np.int64)
    step = _step(inside, _VALUES_THAT_SHOW_A_STEP if given else 2)
    on_grid = int(inside[0]) if len(inside) else 0
    lo, hi = math.ceil(lo), math.floor(hi)
    lo, hi = lo + (on_grid - lo) % step, hi - (hi - on_grid) % step
    values = (hi - lo) // step + 1
    if size:
        return Axis(name, lo, hi, min(size, values), step)
    return Axis(name, lo, hi, math.ceil(values / math.ceil(values / most)), step)


def _step(values: NDArray[np.int64], least_distinct: int) -> int:
    """Values that come in fives or hundreds would leave stripes as surely as too many cells do."""
    step = int(np.gcd.reduce(np.diff(values)))
    return step if step > 1 and len(np.unique(values)) >= least_distinct else 1


def _notes(axis: Axis, column: Values, given: Bounds | None, size: int | None) -> Iterator[str]:
    span = f"{axis.lo:,.15g} to {axis.hi:,.15g}"
    if not given:
        yield f"The bounds of {axis.name}, {span}, were read from the data, which is not private."
    elif clamped := int(((column < axis.lo) | (column > axis.hi)).sum()):
        yield f"Clamped {_rows(clamped)} with {axis.name} outside {span} into the nearest cell."
    if size and axis.cells < size:
        yield (
            f"{axis.name} has one cell for each value it can take: {axis.cells:,} in place of "
            f"{size:,}."
        )
    elif axis.step and axis.values % axis.cells and (each := axis.values // axis.cells) < 10:
        yield f"{axis.name} takes whole numbers, and each cell holds {each} or {each + 1} of them."
    elif not axis.step and axis.cells > axis.hi - axis.lo + 1:
        fractions = column[column != np.floor(column)]
        if 0 < len(fractions) < _STRAY_SHARE * len(column):
            yield (
                f"{axis.name} holds whole numbers but for {_rows(len(fractions))}, such as "
                f"{fractions[0]:,.15g}, so many cells stay empty. Round those, or use fewer cells."
            )


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
