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

from dpcomp.tables import dates
from dpcomp.wording import shortened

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
    r"[-–—−?.*…]*|#?n[/.]?a\.?|-?nan|nat|null|none|nil|missing|<na>|\\n|#[a-z/0]+[!?]"
    r"|:(?: ?[a-z]{1,3})?|\[[cuwxz]\]",
    re.I,
)
UNIT = re.compile(r"(?:US|[ACR])?\$|[€£¥₹₩₽₺%]|USD|EUR|GBP|CHF")
# A unit stands outside the digits, but on either side of a sign or bracket.
OUTER_UNIT = re.compile(rf"^([-+(]?) *(?:{UNIT.pattern}) *| *(?:{UNIT.pattern})(?=\)?$)")
NEGATIVE = re.compile(r"\(([\d.,].*)\)|([\d.,].*)-")
# The letters are those of statistics offices. Others, such as k and m, may change the value.
FLAGGED = re.compile(
    r"(.*\d)( [bcdefinprsuz]{1,3}| ?[\[(][a-z]{1,2}[\])]| ?[*†‡#]+| ?\+)|(.*[.,]\d+)( ?[eprEPR])"
)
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


@dataclass(frozen=True)
class Cells:
    """A run of one column's cells. Each distinct text is read once."""

    texts: NDArray[Any]
    codes: NDArray[np.intp]  # for each row, its place in `texts`
    values: Floats  # styles x texts, NaN where a style does not fit; dates in seconds since 1970
    missing: NDArray[np.bool_]
    units: frozenset[str] = frozenset()
    flagged: tuple[int, ...] = ()  # the places in `texts` of numbers with a flag or a top code


@dataclass(frozen=True)
class Plain:
    """A run of cells that all fit the same styles, or are missing."""

    values: Floats
    styles: tuple[Style, ...]

    @classmethod
    def of(cls, column: NDArray[Any]) -> "Plain":
        """Of floats, or of moments."""
        if column.dtype.kind == "M":
            return cls(dates.from_moments(column), DATE_STYLES)
        return cls(column, NUMBER_STYLES)

    def text(self, value: float) -> str:
        is_date = self.styles == DATE_STYLES
        return dates.date_text(value) if is_date else repr(float(value)).removesuffix(".0")

    def texts(self) -> Texts:
        codes, distinct = pd.factorize(self.values)
        return np.array([*map(self.text, distinct), ""], dtype=object)[codes]

    def as_cells(self) -> Cells:
        values = np.full((len(Style), len(self.values)), nan)
        values[list(self.styles)] = self.values
        return Cells(self.texts(), np.arange(len(self.values)), values, np.isnan(self.values))


def read_cells(column: Texts, *, year_first: bool = False) -> Cells:
    codes, texts = pd.factorize(column)
    values = np.full((len(Style), len(texts)), nan)
    missing = np.zeros(len(texts), dtype=bool)
    values[Style.POINT] = plain = np.fromiter(map(_plain_number, texts), float, len(texts))
    has_point = np.fromiter(("." in text for text in texts), bool, len(texts))
    values[Style.COMMA] = np.where(has_point, nan, plain)

    units: set[str] = set()
    flagged: list[int] = []
    days: dict[int, tuple[str, str]] = {}
    for index in np.flatnonzero(np.isnan(plain)).tolist():
        text = unicodedata.normalize("NFKC", texts[index]).strip()
        if len(text) > LONGEST_VALUE:
            continue
        if MISSING.fullmatch(text):
            missing[index] = True
        elif numbers := _spelt_number(text):
            values[Style.POINT, index], values[Style.COMMA, index] = numbers
            units.update(UNIT.findall(text))
        elif spellings := dates.spellings(text, year_first=year_first):
            days[index] = spellings
        elif (flag := FLAGGED.fullmatch(text)) and (numbers := _spelt_number(flag[1] or flag[3])):
            values[Style.POINT, index], values[Style.COMMA, index] = numbers
            flagged.append(index)
    if days and dates.are_fiscal_years(texts[list(days)]):
        days = {i: days[i] for i in days if len(texts[i].strip()) != len("2008-09")}
    for style, spelt in zip(DATE_STYLES, zip(*days.values(), strict=True), strict=False):
        values[style, list(days)] = dates.seconds_of(spelt)
    return Cells(texts, codes, values, missing, frozenset(units), tuple(flagged))


def read_number(cell: str) -> tuple[float, float]:
    """With a decimal point and with a decimal comma, whatever other cells hold."""
    if not np.isnan(plain := _plain_number(cell)):
        return plain, nan if "." in cell else plain
    if len(text := unicodedata.normalize("NFKC", cell).strip()) > LONGEST_VALUE:
        return nan, nan
    flag = FLAGGED.fullmatch(text)
    return _spelt_number(text) or (flag and _spelt_number(flag[1] or flag[3])) or (nan, nan)


def read_date(cell: str, *, year_first: bool) -> tuple[float, float]:
    """In seconds, day first and month first, whatever other cells hold."""
    text = unicodedata.normalize("NFKC", cell).strip()
    spelt = len(text) <= LONGEST_VALUE and dates.spellings(text, year_first=year_first)
    return (dates.seconds_of_one(spelt[0]), dates.seconds_of_one(spelt[1])) if spelt else (nan, nan)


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


def answers(has_plus: bool) -> set[str]:
    """In a column of numbers these mean "no value". Among categories they are answers."""
    return {"none", "nil", *("-−" if has_plus else "")}


def fold(text: str) -> str:
    """What remains of a name when letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def quote(text: object) -> str:
    """A cell as a message shows it."""
    return repr(shortened(" ".join(str(text).split()), 60))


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
