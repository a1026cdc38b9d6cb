"""What a cell may mean. Each is read in every style; its column then settles which one holds."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Texts = NDArray[np.object_]
Floats = NDArray[np.float64]


class Style(IntEnum):
    POINT = 0  # 1,234.5
    COMMA = 1  # 1.234,5
    DAY_FIRST = 2
    MONTH_FIRST = 3


NUMBER_STYLES = (Style.POINT, Style.COMMA)
DATE_STYLES = (Style.DAY_FIRST, Style.MONTH_FIRST)
# Longer cells are prose, on which the patterns below would take quadratic time.
LONGEST_VALUE = 100

MISSING = re.compile(
    r"[-–—−?.*…]*|#?n[/.]?a\.?|-?nan|nat|null|none|nil|missing|<na>|\\n|:|#[a-z/0]+[!?]", re.I
)
UNIT = re.compile(r"(?:US|[ACR])?\$|[€£¥₹₩₽₺%]|USD|EUR|GBP|CHF")
# A unit stands outside the digits, but on either side of a sign or bracket.
OUTER_UNIT = re.compile(rf"^([-+(]?) *(?:{UNIT.pattern}) *| *(?:{UNIT.pattern})(?=\)?$)")
NEGATIVE = re.compile(r"\(([\d.,].*)\)|([\d.,].*)-")
MARKS = str.maketrans("−–’", "--'")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<mark>[{thousands} '])(?:\d{{2,3}}(?P=mark))*\d{{3}}"
    # Groups of two are Indian usage, which has commas; with points they are dates or codes.
    if thousands == ".":
        grouped = grouped.replace("{2,3}", "{3}")
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{grouped}(?:[{decimal}]\d*)?|{plain})")


POINT_NUMBER, COMMA_NUMBER = _number_pattern(".", ","), _number_pattern(",", ".")
FROM_POINT, FROM_COMMA = str.maketrans("", "", ", '"), str.maketrans(",", ".", ". '")

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = r"(?:,?[ T]+\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?"
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({TIME})", re.I)
CLEAR_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])(?:0?[1-9]|1[0-2])\1\d\d?|\d{{4}}-(?:0[1-9]|1[0-2])"
    rf"|\d\d?[-. ]*{MONTH}[-, ]*(?:\d\d){{1,2}}|{MONTH}[- ](?:\d\d?,? )?\d{{4}}){TIME}",
    re.I,
)


@dataclass(frozen=True)
class Cells:
    """A run of one column's cells. Each distinct text is read once."""

    texts: NDArray[Any]
    codes: NDArray[np.intp]  # for each row, its place in `texts`
    values: Floats  # styles x texts, NaN where a style does not fit; dates in seconds since 1970
    missing: NDArray[np.bool_]
    units: frozenset[str] = frozenset()


def read_cells(column: NDArray[Any]) -> Cells:
    """Read an array of strings. An array of floats is taken as it is."""
    if column.dtype != object:
        values = np.full((len(Style), len(column)), nan)
        values[list(NUMBER_STYLES)] = column
        return Cells(column, np.arange(len(column)), values, np.isnan(column))

    codes, texts = pd.factorize(column)
    values = np.full((len(Style), len(texts)), nan)
    missing = np.zeros(len(texts), dtype=bool)
    values[Style.POINT] = plain = np.fromiter(map(_plain_number, texts), float, len(texts))
    has_point = np.fromiter(("." in text for text in texts), bool, len(texts))
    values[Style.COMMA] = np.where(has_point, nan, plain)

    units: set[str] = set()
    dates: dict[int, tuple[str, str]] = {}
    for index in np.flatnonzero(np.isnan(plain)).tolist():
        text = unicodedata.normalize("NFKC", texts[index]).strip()
        if len(text) > LONGEST_VALUE:
            continue
        if MISSING.fullmatch(text):
            missing[index] = True
        elif numbers := _spelt_number(text):
            values[Style.POINT, index], values[Style.COMMA, index] = numbers
            units.update(UNIT.findall(text))
        elif spellings := _date_spellings(text):
            dates[index] = spellings
    if dates:
        for style, spelt in zip(DATE_STYLES, zip(*dates.values(), strict=True), strict=True):
            moments = pd.to_datetime(list(spelt), format="mixed", errors="coerce", utc=True)
            seconds = moments.tz_localize(None).to_numpy("datetime64[s]") - np.datetime64(0, "s")
            values[style, list(dates)] = seconds / np.timedelta64(1, "s")
    return Cells(texts, codes, values, missing, frozenset(units))


def kinds(rows: Texts) -> NDArray[np.str_]:
    """Label each cell of a grid as blank, missing, number, date or text."""
    cells = read_cells(rows.ravel())
    fits = ~np.isnan(cells.values)
    tests = {
        "blank": np.array([not text.strip() for text in cells.texts], dtype=bool),
        "missing": cells.missing,
        "number": fits[list(NUMBER_STYLES)].any(axis=0),
        "date": fits[list(DATE_STYLES)].any(axis=0),
    }
    return np.select(list(tests.values()), list(tests), "text")[cells.codes].reshape(rows.shape)


def fold(text: str) -> str:
    """What remains of a name when letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def quote(text: object) -> str:
    """A cell as a message shows it."""
    shown = " ".join(str(text).split())
    return repr(shown if len(shown) <= 60 else shown[:59] + "…")


def _plain_number(text: str) -> float:
    """The quick way for most cells. NaN sends a cell on to a closer look."""
    if text.rstrip()[-4:-3] == "." or "_" in text:  # 1.234 may be thousands; 2024_01 is a code
        return nan
    try:
        return float(text)
    except ValueError:
        return nan


def _spelt_number(text: str) -> tuple[float, float] | None:
    """The value with a decimal point and with a decimal comma."""
    text = OUTER_UNIT.sub(r"\1", text.translate(MARKS), count=1)
    if negative := NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    point, comma = POINT_NUMBER.fullmatch(text), COMMA_NUMBER.fullmatch(text)
    if not (point or comma):
        return None
    return (
        float(text.translate(FROM_POINT)) if point else nan,
        float(text.translate(FROM_COMMA)) if comma else nan,
    )


def _date_spellings(text: str) -> tuple[str, str] | None:
    """The date read day first and month first, spelt so that pandas has nothing to guess."""
    if CLEAR_DATE.fullmatch(text):
        return text, text
    if not (match := YEAR_LAST.fullmatch(text)):
        return None
    first, mark, second, year, time = match.groups()
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year

    def iso(month: str, day: str) -> str:
        return f"{year}-{month:0>2}-{day:0>2}{time}" if 1 <= int(month) <= 12 else ""

    return iso(second, first), "" if mark == "." else iso(first, second)
