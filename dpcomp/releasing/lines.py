"""The sensitive table as rows of text. Only its header decides how it is split.

The benchmark's reader weighs all rows to settle a file's layout, so one row could change how the
others are read. Here each line is read alone, and none can cause a failure.
"""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dpcomp.errors import InputError
from dpcomp.tables.cells import fold, quote
from dpcomp.tables.names import find_column
from dpcomp.tables.reading import OF_LAYOUT, Reading
from dpcomp.tables.source import unpacked

_SEPARATORS, _LATEST_HEADER = ",;\t|", 100


@dataclass(frozen=True)
class Lines:
    rows: Iterator[list[str] | None]
    """The cells of the wanted columns, or None for a line that does not fit the header."""
    separator: str = ","


@contextmanager
def open_lines(source: Any, columns: Sequence[str], reading: Reading) -> Iterator[Lines]:
    reading.refuse("a release", "sheet", "first_data_line", "last_data_line", "totals", "types")
    if isinstance(source, pd.DataFrame):
        reading.refuse("a DataFrame", *OF_LAYOUT, "decimal")
        names = [*map(str, source.columns)]
        chosen = (source.iloc[:, _place(names, column)] for column in columns)
        texts = (map(str, each.astype(object).where(each.notna(), "")) for each in chosen)
        yield Lines(map(list, zip(*texts, strict=True)))
        return
    if not isinstance(source, str | Path):
        raise InputError("Give the table as a file's path or as a DataFrame.")
    with unpacked(Path(source).expanduser()) as stream:
        text = io.TextIOWrapper(stream, reading.encoding or "utf-8", errors="replace")
        header, separator = _header(text, columns, reading)
        places = [_place(header, column) for column in columns]
        yield Lines(_rows(text, header, separator, places), separator)


def _place(names: Sequence[str], column: str) -> int:
    if names.count(name := find_column(names, column)) > 1:
        raise InputError(f"The table has two columns called {name!r}. Rename one.")
    return names.index(name)


def _header(text: Iterator[str], columns: Sequence[str], reading: Reading) -> tuple[list[str], str]:
    """The first line that names all the columns."""
    first, wanted = max(reading.header_line or 1, 1), set(map(fold, columns))
    last = _LATEST_HEADER if reading.header_line is None else reading.header_line
    missing = wanted
    try:
        for line in itertools.islice(text, first - 1, last):
            splits = (
                (_cells(line.lstrip("\ufeff"), mark), mark)
                for mark in reading.separator or _SEPARATORS
            )
            for cells, mark in sorted(splits, key=lambda split: -len(split[0])):
                if not (absent := wanted - set(map(fold, cells))):
                    while not cells[-1].strip():
                        cells.pop()
                    return cells, mark
                missing = min(missing, absent, key=len)
    except UnicodeError as error:
        raise InputError(f"The file is not in {reading.encoding}.", "encoding") from error
    raise InputError(
        f"No header names {', '.join(map(quote, sorted(missing)))}. A release reads text with a "
        "header and one record to a line. Check the names, give the encoding or the separator, or "
        "save the file as CSV in UTF-8."
    )


def _rows(
    text: Iterator[str], header: list[str], separator: str, places: Sequence[int]
) -> Iterator[list[str] | None]:
    width = len(header)
    for line in text:
        cells = _cells(line, separator)
        if cells and (not "".join(cells).strip() or cells[:width] == header):
            continue
        fits = len(cells) >= width and not "".join(cells[width:]).strip()
        yield [cells[place] for place in places] if fits else None


def _cells(line: str, separator: str) -> list[str]:
    """A quote that is left open ends with its line, so it cannot swallow other records."""
    line = line.strip() if separator == " " else line.rstrip("\n")
    if '"' not in line and separator != " ":
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    except csv.Error:
        return []
