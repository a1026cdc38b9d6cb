"""The order of categories along an axis. It decides which of them a range can span."""

import re
from collections.abc import Sequence

from dpcomp.tables.cells import fold
from dpcomp.tables.dates import MONTHS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CALENDARS = (MONTHS, {day[:n]: at for at, day in enumerate(_WEEKDAYS) for n in range(2, 10)})
_SCALES = [
    words.split(", ")
    for words in (
        "none, very low, low, below average, medium, moderate, average, above average, high, "
        "very high",
        "very poor, very bad, poor, bad, below average, fair, average, above average, good, "
        "very good, excellent",
        "strongly disagree, disagree, somewhat disagree, neutral, neither agree nor disagree, "
        "somewhat agree, agree, strongly agree",
        "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
        "never, rarely, seldom, sometimes, often, very often, always",
        "none, mild, moderate, severe",
        "small, medium, large",
        "xs, s, m, l, xl, xxl",
    )
]
_FIGURE = re.compile(
    r"(?P<sign>^-|)(?P<digits>[0-9]+(?:[.,' ][0-9]{3})*(?:[.,][0-9]{1,2})?)(?P<size>[kKM]\b)?"
)
_BAND = re.compile(r"\d\w? ?(?:[-–]|to|bis) ?\D?\d|\d\+|[<>≤≥]")
_BELOW = re.compile(r"[<≤]|under|below|less|up to", re.I)


def in_order(names: Sequence[str], declared: Sequence[str] = ()) -> tuple[tuple[str, ...], str]:
    """With the name of that order."""
    if places := {fold(name): place for place, name in enumerate(declared)}:
        last = len(declared)
        return tuple(sorted(names, key=lambda name: places.get(fold(name), last))), "the declared"
    for calendar in _CALENDARS:
        if len(names) > 2 and all(fold(name) in calendar for name in names):
            return tuple(sorted(names, key=lambda name: calendar[fold(name)])), "calendar"
    for scale in _SCALES:
        if len(names) > 2 and all(fold(name) in scale for name in names):
            return tuple(sorted(names, key=lambda name: scale.index(fold(name)))), "rising"
    if all(map(_FIGURE.search, names)) and any(map(_BAND.search, names)):
        return tuple(sorted(names, key=_band_start)), "numerical"
    return tuple(sorted(names, key=_with_numbers)), "alphabetical"


def have_no_order(labels: Sequence[str]) -> bool:
    """Whether these stand as they do only because of the alphabet."""
    return in_order(labels) == (tuple(labels), "alphabetical")


def _band_start(name: str) -> tuple[float, bool]:
    figure = _FIGURE.search(name)
    assert figure
    digits = re.sub(r"[.,' ](?=\d{3}(?!\d))", "", figure["digits"]).replace(",", ".")
    size = {"k": 1e3, "m": 1e6}.get((figure["size"] or "").lower(), 1)
    return float(figure["sign"] + digits) * size, not _BELOW.search(name)


def _with_numbers(name: str) -> list[tuple[int, str]]:
    """So that Room 9 comes before Room 10."""
    return [
        (len(p), p) if p.isdecimal() else (10**9, p) for p in re.findall(r"\d+|\D+", fold(name))
    ]
