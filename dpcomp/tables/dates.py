"""The spellings of a date, rewritten so that pandas has nothing to guess."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DAY = 86_400
# Two digits below this mean a year from 2000, as in POSIX.
_PIVOT = 69
_SPREADSHEET_DAYS_BEFORE_1970 = 25_569

# English, German, French and Spanish.
_MONTH_NAMES = (
    "jan january januar janv janvier ene enero",
    "feb february februar févr février febrero",
    "mar march mär mrz märz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ZONE = r"(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?"
# SAS puts a colon between the date and the time.
_BEFORE_TIME = r"(?:,? +|T| at |(?<=[a-z]\d{4}):|(?<=[a-z]\d\d):)"
_TIME = rf"(?:{_BEFORE_TIME}(?P<time>\d\d?:\d\d[\d:.]*(?: ?[ap]m)?{_ZONE}))?"
_NAME, _NTH = r"(?P<month>[^\W\d]{3,10})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(_WEEKDAY + pattern + _TIME, re.I)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<one>\d\d?)(?P<mark>[-/]|\. ?)(?P<other>\d\d?)(?P=mark){_YEAR}",
        rf"{_NTH}(?: de |[-./ ]*){_NAME}(?: de |[-,/ ]*){_YEAR}",
        rf"{_NAME}[- ]{_NTH}(?:,? |[-,]){_YEAR}",
        rf"(?P<year>\d{{4}})[- ]{_NAME}(?:[- ]{_NTH})?",
        rf"{_NAME},?[- ](?P<year>\d{{4}})",
        rf"{_NAME}-(?P<year>\d\d)",
        r"(?P<year>\d{4})[-/M](?P<month>0[1-9]|1[0-2])",
        r"(?P<month>\d\d?)/(?P<year>[12]\d{3})",
        r"(?P<year>\d{4})[- ]?Q(?P<quarter>[1-4])",
        r"Q(?P<quarter>[1-4])[- /](?P<year>\d{4})",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?",
    )
]
_HAS_DIGIT = re.compile(r"\d")
DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d\d")
FULL_YEAR = re.compile(r"(?<![\d:.+-])\d{4}|[-/.]\d{4}(?:$|[ ,T])")
_YEAR_AND_TWO_DIGITS = re.compile(r"\d\d(\d\d)[-/](\d\d)")


def are_fiscal_years(texts: Iterable[str]) -> bool:
    """Whether texts such as 2008-09 and 2009-10 name two years each, and no month."""
    found = [match for text in texts if (match := _YEAR_AND_TWO_DIGITS.fullmatch(text.strip()))]
    return len(found) > 1 and all((int(each[1]) + 1) % 100 == int(each[2]) for each in found)


def spellings(text: str, *, year_first: bool = False) -> tuple[str, str] | None:
    """The date read day first and month first. A reading that cannot be is empty."""
    if not _HAS_DIGIT.search(text):
        return None
    if not (match := next(filter(None, (each.fullmatch(text) for each in _SPELLINGS)), None)):
        return None
    parts = match.groupdict()
    year, time = parts["year"], parts["time"]
    if one := parts.get("one"):
        other = parts["other"]
        if year_first and len(year) == 2:
            return (_iso(one, int(other), year, time),) * 2
        return _iso(year, int(other), one, time), _iso(year, int(one), other, time)
    name = parts.get("month") or str(3 * int(parts["quarter"]) - 2)
    month = int(name) if name.isdecimal() else MONTHS.get(name.lower(), 0)
    return (_iso(year, month, parts.get("day") or "1", time),) * 2


def _iso(year: str, month: int, day: str, time: str | None) -> str:
    full = int(year) + (0 if len(year) == 4 else 1900 if int(year) >= _PIVOT else 2000)
    is_possible = 1 <= month <= 12 and 1 <= int(day) <= 31
    return f"{full:04}-{month:02}-{int(day):02} {time or ''}".strip() if is_possible else ""


def seconds_of(spelt: Sequence[str]) -> NDArray[np.float64]:
    """Since 1970, in UTC where a zone is given."""
    moments = pd.to_datetime(list(spelt), format="mixed", errors="coerce", utc=True)
    return from_moments(moments.tz_localize(None).to_numpy())


def seconds_of_one(spelt: str) -> float:
    try:
        return pd.Timestamp(spelt).timestamp()
    except (ValueError, OverflowError):
        return np.nan


def from_moments(moments: NDArray[np.datetime64]) -> NDArray[np.float64]:
    return np.where(np.isnat(moments), np.nan, moments.astype("datetime64[s]").astype(np.int64))


def from_numbers(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """A spreadsheet's day numbers, 20240131, or Unix time. The three do not overlap in use."""
    seconds = np.where((numbers >= 1e8) & (numbers < 1e10), np.floor(numbers), np.nan)
    serial = (numbers >= 3_000) & (numbers < 100_000)
    seconds[serial] = np.round((numbers[serial] - _SPREADSHEET_DAYS_BEFORE_1970) * DAY)
    packed = (numbers >= 1e7) & (numbers < 3e7) & (numbers == np.floor(numbers))
    days = pd.to_datetime(numbers[packed].astype(int).astype(str), format="%Y%m%d", errors="coerce")
    seconds[packed] = from_moments(days.to_numpy())
    return seconds


def date_text(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")
