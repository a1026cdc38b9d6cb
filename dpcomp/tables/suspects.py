"""Numbers that may stand for something else: a missing value, or a date."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_CODES = (-99999, -9999, -999.9, -999, -200, -99.99, -99.9, -99, -9, 999, 9999, 99999, 999999)
_NAME_OF_DATE = re.compile(r"(?<![a-z])(?:date|datum|fecha|timestamp)|date$", re.I)
_AS_DATES = ((10_000, 80_000), (1.9e7, 2.2e7), (1e8, 1e10))
# As a spreadsheet counts the years 2010 to 2035.
_RECENT_DAYS = (40_179, 49_674)


class Codes:
    """Watches a column's ends for a usual code of a missing value."""

    def __init__(self) -> None:
        self._seen: set[float] = set()
        self._low, self._high = np.inf, -np.inf

    def add(self, values: NDArray[np.float64], low: float, high: float) -> None:
        """`values` are finite, from `low` to `high`."""
        if ends := {low, high}.intersection(_CODES):
            self._seen |= ends
            values = values[~np.isin(values, list(ends))]
            low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
        self._low, self._high = min(self._low, low), max(self._high, high)

    def notes(self, name: str) -> Iterator[str]:
        for code in sorted(self._seen) if self._low <= self._high else ():
            gap = max(self._low - code, code - self._high)
            if gap > self._high - self._low or (code <= -99 and self._low >= 0):
                yield (
                    f"Column {name!r} holds {code:g}, far from its other values. If that means no "
                    "value, give it as a marker of missing values."
                )


def date_notes(name: str, low: float, high: float) -> Iterator[str]:
    spans = _AS_DATES if _NAME_OF_DATE.search(name) else [_RECENT_DAYS]
    if any(lo <= low < high <= hi for lo, hi in spans):
        yield f"Column {name!r} is read as numbers. If they stand for dates, set its type to date."
