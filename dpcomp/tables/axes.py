"""Choosing an axis for a column: its unit, its ends and its cells."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.counts import MAX_RECORDS
from dpcomp.tables.histogram import Axis, End

Bounds = tuple[End, End]
Values = NDArray[np.float64]

# Fewer could share a divisor by chance, and should not narrow the bounds that a user gave.
_VALUES_THAT_SHOW_A_STEP = 10


@dataclass(frozen=True)
class Variable:
    """What a column's values stand for: numbers, seconds since 1970, or places in `labels`."""

    name: str
    is_date: bool = False
    labels: tuple[str, ...] = ()
    axis: Axis | None = None
    """From a schema."""


def unit_of_dates(runs: Iterable[Values]) -> str:
    """Monthly figures on an axis of days would leave most cells empty."""
    days_of_month, month_ends, months = set[int](), True, set[int]()
    for seconds in runs:
        moments = np.unique(seconds).astype("datetime64[s]")
        days, month = moments.astype("datetime64[D]"), moments.astype("datetime64[M]")
        if (days != moments).any():
            return "s"
        days_of_month.update((days - month).astype(int).tolist())
        month_ends &= bool(((days + 1).astype("datetime64[M]") != month).all())
        months.update(month[:2].astype(int).tolist())
    return "M" if (month_ends or len(days_of_month) == 1) and len(months) > 1 else "D"


def in_unit(values: Values, unit: str) -> Values:
    if unit in ("", "s"):
        return values
    return (
        values.astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64).astype(float)
    )


class Extent:
    """What choosing an axis needs to know of a column, gathered run by run."""

    def __init__(self, variable: Variable, unit: str, bounds: Bounds | None) -> None:
        self.variable, self.unit = variable, unit
        public = variable.axis
        self.given = (public.lo, public.hi) if public else bounds and _ends(variable, unit, bounds)
        self._low, self._high = math.inf, -math.inf
        self.fractions, self.first_fraction = 0, 0.0
        self._step, self._some = 0, list[int]()

    def add(self, values: Values) -> None:
        low, high = float(values.min()), float(values.max())
        self._low, self._high = min(self._low, low), max(self._high, high)
        is_fraction = values != np.floor(values)
        if not self.fractions and is_fraction.any():
            self.first_fraction = float(values[is_fraction.argmax()])
        self.fractions += int(np.count_nonzero(is_fraction))
        if self.fractions or self._step == 1:
            return
        lo, hi = self.given or (low, high)
        lo, hi = max(lo, -MAX_RECORDS), min(hi, MAX_RECORDS)
        inside = values[(lo <= values) & (values <= hi)].astype(np.int64)
        if len(self._some) < _VALUES_THAT_SHOW_A_STEP:
            self._some = (
                np.union1d(self._some, inside)[:_VALUES_THAT_SHOW_A_STEP].astype(int).tolist()
            )
        if len(inside):
            of_run = int(np.gcd.reduce(inside - self._some[0]))
            self._step = math.gcd(self._step, of_run, *np.diff(self._some).tolist())

    def axis(self, size: int | None, most: int) -> Axis:
        """With `size` cells if the values allow it, or by default up to `most`."""
        name, labels = self.variable.name, self.variable.labels
        if self.variable.axis:
            return self.variable.axis
        if labels:
            count = len(labels)
            return Axis(name, 0, count - 1, min(size or count, count), 1, labels=labels)
        lo, hi = self.given or (self._low, self._high)
        if not math.isfinite(hi - lo):
            raise InputError(
                f"The range of {name} is too wide to bin. Give tighter bounds.", "bounds"
            )
        is_whole = not self.fractions and max(abs(lo), abs(hi)) < MAX_RECORDS / 2
        if not is_whole or math.ceil(lo) > math.floor(hi):
            return Axis(name, lo, hi, (size or most) if lo < hi else 1)
        # Values that come in fives or hundreds would leave stripes as surely as too many cells do.
        enough = _VALUES_THAT_SHOW_A_STEP if self.given else 2
        step = self._step if len(self._some) >= enough else 1
        on_grid = self._some[0] if self._some else 0
        lo, hi = math.ceil(lo), math.floor(hi)
        lo, hi = lo + (on_grid - lo) % step, hi - (hi - on_grid) % step
        values = (hi - lo) // step + 1
        cells = min(size, values) if size else math.ceil(values / math.ceil(values / most))
        return Axis(name, lo, hi, cells, step, self.unit)


def _ends(variable: Variable, unit: str, bounds: Bounds) -> tuple[float, float]:
    name, (lo, hi) = variable.name, bounds
    if variable.labels:
        raise InputError(f"{name} holds categories, which take no bounds.", "bounds")
    if variable.is_date:
        first, last = (_period(name, end) for end in bounds)
        # The upper bound takes in the whole of its year, month or day.
        ends = [first.astype("datetime64[s]"), (last + 1).astype("datetime64[s]") - 1]
        lo, hi = in_unit(np.array(ends).astype(np.int64).astype(float), unit).tolist()
    if isinstance(lo, np.datetime64) or isinstance(hi, np.datetime64):
        raise InputError(f"{name} holds numbers, so its bounds cannot be dates.", "bounds")
    if not lo <= hi:
        raise InputError(
            f"The bounds of {name}, {lo:g} to {hi:g}, are not a range. Give the lower one first.",
            "bounds",
        )
    return lo, hi


def _period(name: str, end: End) -> np.datetime64:
    if isinstance(end, np.datetime64):
        return end
    if end not in range(1000, 10_000):
        raise InputError(
            f"{name} holds dates. Give its bounds as in 2020-01-01:2024-06-30, or as years.",
            "bounds",
        )
    return np.datetime64(str(int(end)))
