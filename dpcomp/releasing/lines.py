"""The sensitive table as rows of text. Only its header decides how it is split.

The benchmark's reader weighs all rows to settle a file's layout, so one row could change how the
others are read. Here each record is read alone, and none can cause a failure.
"""

import codecs
import csv
import io
import itertools
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from dpcomp.errors import InputError, refusing
from dpcomp.tables.cells import fold, quote
from dpcomp.tables.names import find_column
from dpcomp.tables.reading import NO_SEPARATOR, OF_LAYOUT, Reading
from dpcomp.tables.source import unpacked

_SEPARATORS, _LATEST_HEADER = ",;\t|", 100
_NO_RECORDS = ("#", "sep=")
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# In these, one byte changes how all later ones are read.
_WITH_SHIFTS = ("iso2022", "hz")


@dataclass(frozen=True)
class Lines:
    rows: Iterator[list[str]]
    """The cells of the wanted columns."""
    separator: str = ","
    doubts: Counter[str] = field(default_factory=Counter)
    """How many rows were odd in each way, once `rows` has ended."""


@contextmanager
def open_lines(
    source: Any, columns: Sequence[str], person: str | None, reading: Reading
) -> Iterator[Lines]:
    """The person's column comes last."""
    reading.refuse("a release", "sheet", "first_data_line", "last_data_line", "totals", "types")
    columns = [*columns, *filter(None, [person])]
    if isinstance(source, pd.DataFrame):
        reading.refuse("a DataFrame", *OF_LAYOUT, "decimal")
        yield _of_frame(source, columns, has_person=bool(person))
        return
    if not isinstance(source, str | Path):
        raise InputError("Give the table as a file's path or as a DataFrame.")
    with unpacked(path := Path(source).expanduser()) as stream:
        encoding = _encoding(stream.read(4), reading)
    with unpacked(path) as stream:
        text, doubts = io.TextIOWrapper(stream, encoding, errors="replace"), Counter[str]()
        with refusing(f"The file is not in {encoding}.", UnicodeError):
            header, separator = _header(text, columns, reading)
        places = [_place(header, column) for column in columns]
        rows = _Splitter(text, header, separator, places, doubts)
        yield Lines(iter(rows), separator, doubts)


def _of_frame(frame: pd.DataFrame, columns: Sequence[str], *, has_person: bool) -> Lines:
    names = [*map(str, frame.columns)]
    chosen = [frame.iloc[:, _place(names, column)] for column in columns]
    if has_person and chosen[-1].dtype.kind == "f":
        raise InputError(
            f"{columns[-1]} holds floats, which can confuse people. Load the table with dtype=str."
        )
    texts = (map(str, each.astype(object).where(each.notna(), "")) for each in chosen)
    return Lines(map(list, zip(*texts, strict=True)))


def _encoding(start: bytes, reading: Reading) -> str:
    if start.startswith(_OTHER_FORMATS):
        raise InputError("A release reads text. Save the table as CSV, or give a DataFrame.")
    if (reading.encoding or "").startswith(_WITH_SHIFTS):
        raise InputError(f"A release does not read {reading.encoding}. Save the file in UTF-8.")
    return reading.encoding or ("utf-16" if start.startswith(_UTF_16) else "utf-8")


def _place(names: Sequence[str], column: str) -> int:
    if names.count(name := find_column(names, column)) > 1:
        raise InputError(f"The table has two columns called {name!r}. Rename one.")
    return names.index(name)


def _header(text: Iterator[str], columns: Sequence[str], reading: Reading) -> tuple[list[str], str]:
    """The first line that is no comment. To look further would let a record pass for it."""
    wanted, skipped = set(map(fold, columns)), max(reading.header_line or 1, 1) - 1
    lines = itertools.islice(enumerate(text, 1), skipped, skipped + _LATEST_HEADER)
    splits = (
        (number, _widest_split(line.lstrip("\ufeff"), reading.separator))
        for number, line in lines
        if line.strip(f"\ufeff\n {_SEPARATORS}")
        if reading.header_line or not line.lstrip("\ufeff").startswith(_NO_RECORDS)
    )
    number, (names, separator) = next(splits, (1, ([], "")))
    if not (absent := wanted - set(map(fold, names))):
        return names, separator
    later = next((n for n, (cells, _) in splits if wanted <= set(map(fold, cells))), None)
    remedy = f"Line {later} has: if that is the header, give --header-line {later}."
    raise InputError(
        f"The header, line {number}, has no column {', '.join(map(quote, sorted(absent)))}. "
        + (remedy if later else "Check the names, or give the encoding or the separator.")
    )


def _widest_split(line: str, separator: str | None) -> tuple[list[str], str]:
    splits = ((_cells(line, mark), mark) for mark in separator or NO_SEPARATOR + _SEPARATORS)
    return max(splits, key=lambda split: len(split[0]))


@dataclass
class _Splitter:
    """A quoted cell may hold line breaks. A quote that is never closed ends with its line."""

    text: Iterator[str]
    header: list[str]
    separator: str
    places: Sequence[int]
    doubts: Counter[str]
    _put_back: deque[str] = field(default_factory=deque)

    def __iter__(self) -> Iterator[list[str]]:
        while line := self._next_line():
            cells = self._quoted(line) if '"' in line else _cells(line, self.separator)
            if cells and (not "".join(cells).strip() or cells == self.header):
                continue
            if self._fits(cells):
                yield [cells[place] for place in self.places]
            else:
                self.doubts["left out, as the line does not fit the header"] += 1

    def _next_line(self) -> str:
        return self._put_back.popleft() if self._put_back else next(self.text, "")

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) > max(self.places) and not "".join(cells[len(self.header) :]).strip()

    def _quoted(self, line: str) -> list[str]:
        further: list[str] = []

        def lines() -> Iterator[str]:
            yield line
            while following := self._next_line():
                further.append(following)
                yield following

        with suppress(csv.Error):
            dialect: dict[str, Any] = {"delimiter": self.separator, "skipinitialspace": True}
            cells = next(csv.reader(lines(), **dialect, strict=True))
            if not further or self._fits(cells):
                self.doubts.update(
                    ["with a line break in a cell, read as one record"] * bool(further)
                )
                return cells
        self._put_back.extendleft(reversed(further))
        self.doubts.update(
            ["with an open quote. If it goes on below, it counts again"] * bool(further)
        )
        return _cells(line, self.separator)


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line.rstrip("\n")
    if '"' not in line and separator != " ":
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    except csv.Error:
        return []
