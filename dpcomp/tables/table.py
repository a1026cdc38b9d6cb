"""A table from a delimited text file or a DataFrame: its columns, a summary and its numbers."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.categories import Categories, Collector
from dpcomp.tables.cells import NUMBER_STYLES, Floats, Style, fold, read_cells
from dpcomp.tables.columns import ColumnSummary, Tally, find_customs
from dpcomp.tables.header import distinct_names
from dpcomp.tables.layout import HEAD_LINES, NO_SEPARATOR, check_width, find_layout, no_rows
from dpcomp.tables.rows import END, Scan
from dpcomp.tables.source import Source

__all__ = ["ColumnSummary", "Description", "Numbers", "Table", "frame_table", "open_table"]

NAMES_LISTED = 40


@dataclass(frozen=True)
class Description:
    rows: int
    notes: tuple[str, ...]
    columns: tuple[ColumnSummary, ...]


@dataclass(frozen=True)
class Numbers:
    values: Floats  # rows x columns, NaN where a cell is missing, unparsed or infinite
    notes: tuple[str, ...]


class Table(ABC):
    """Named columns that are read on demand. Any method may raise InputError."""

    names: tuple[str, ...]
    reading: dict[str, str | int | None]
    _customs: frozenset[Style]

    def find(self, name: str) -> str:
        """The column called `name`: exactly, or else in any letter case and spacing."""
        if name in self.names:
            return name
        matches = [known for known in self.names if fold(known) == fold(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{name!r} fits several columns: {listed(matches)}. Type it exactly.")
        raise InputError(f"There is no column {name!r}. The columns are {listed(self.names)}.")

    def find_all(self, given: str | Sequence[str]) -> tuple[str, ...]:
        """The columns of a list. In text, a comma separates names unless it is part of one."""
        if not isinstance(given, str):
            return tuple(map(self.find, given))
        parts, found = given.split(","), []
        known = set(map(fold, self.names))
        longest = 1 + max(name.count(",") for name in known)
        while parts:
            runs = range(min(longest, len(parts)), 1, -1)
            length = next((n for n in runs if fold(",".join(parts[:n])) in known), 1)
            if (name := ",".join(parts[:length])).strip():
                found.append(self.find(name))
            del parts[:length]
        return tuple(found)

    @abstractmethod
    def preview(self, rows: int = 8) -> list[list[str]]:
        """The first data rows, as text."""

    def describe(self) -> Description:
        """Read every column to the end and summarise it."""
        return self._description

    @functools.cached_property
    def _description(self) -> Description:
        tallies = [Tally(name, self._customs) for name in self.names]
        rows, notes = 0, list[str]()
        for chunk in self._chunks(range(len(self.names)), notes):
            rows += len(chunk[0])
            for tally, column in zip(tallies, chunk, strict=True):
                tally.add(read_cells(column))
        notes += [note for tally in tallies for note in tally.notes()]
        return Description(rows, tuple(notes), tuple(tally.summary() for tally in tallies))

    def numbers(self, names: Sequence[str]) -> Numbers:
        """The values of number columns, with one row for each row that `describe` counts."""
        if not names:
            raise InputError(f"Choose at least one of the columns {listed(self.names)}.")
        tallies = [Tally(self.find(name), self._customs) for name in names]
        # The decimal mark is settled only by the last row, so both readings are kept until then.
        kept: list[list[tuple[Floats, Floats]]] = [[] for _ in names]
        notes: list[str] = []
        for chunk in self._chunks([self.names.index(tally.name) for tally in tallies], notes):
            for tally, parts, column in zip(tallies, kept, chunk, strict=True):
                cells = read_cells(column)
                tally.add(cells)
                point, comma = (cells.values[style, cells.codes] for style in NUMBER_STYLES)
                same = np.array_equal(point, comma, equal_nan=True)
                parts.append((point, point if same else comma))
        values = np.empty((sum(len(point) for point, _ in kept[0]), len(names)))
        for tally, parts, target in zip(tallies, kept, values.T, strict=True):
            if refusal := tally.refusal():
                raise InputError(refusal)
            np.concatenate([part[tally.style is Style.COMMA] for part in parts], out=target)
            parts.clear()
            notes += tally.notes()
        values[np.isinf(values)] = np.nan
        return Numbers(values, tuple(dict.fromkeys(notes)))

    def categories(
        self, known: Mapping[str, Collection[str]], most: int
    ) -> list[Categories | None]:
        """These columns' cells as texts, or None for a column with more than `most` of them.

        `known` gives each column's name, and the categories that it is known to have.
        """
        collectors = [Collector(self.find(name), most, each) for name, each in known.items()]
        for chunk in self._chunks([self.names.index(each.name) for each in collectors], []):
            for collector, column in zip(collectors, chunk, strict=True):
                collector.add(column)
        return [collector.categories() for collector in collectors]

    @abstractmethod
    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[list[NDArray[Any]]]:
        """Runs of rows, as an array of strings or floats for each column. Adds to `notes`."""


def open_table(source: Path | bytes) -> Table:
    """Find the table in a delimited text file, which may be gzipped."""
    return _FileTable(Source(source))


def frame_table(frame: pd.DataFrame) -> Table:
    """Treat a DataFrame as a table. Its index is not a column."""
    return _FrameTable(frame)


class _FileTable(Table):
    def __init__(self, source: Source) -> None:
        self._source = source
        self._layout = layout = find_layout(source)
        self._customs = layout.customs
        self.names = layout.names
        self.reading = {
            "encoding": source.encoding,
            "separator": None if layout.separator == NO_SEPARATOR else layout.separator,
            "header_line": layout.header_line,
            "first_data_line": layout.first_data_line,
        }

    def preview(self, rows: int = 8) -> list[list[str]]:
        mark = self._layout.separator + END
        found: list[list[str]] = []
        for chunk in Scan(self._source, self._layout):
            found += [[cell.replace(mark, "").strip() for cell in row] for row in chunk[:rows]]
            if len(found) >= rows:
                break
        return found[:rows]

    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[list[NDArray[Any]]]:
        scan = Scan(self._source, self._layout)
        for chunk in scan:
            yield [chunk[:, column] for column in columns]
        notes += scan.notes


class _FrameTable(Table):
    def __init__(self, frame: pd.DataFrame) -> None:
        if frame.empty:
            raise no_rows()
        check_width(frame.shape[1])
        self._frame = frame.infer_objects()
        head = self._frame.head(HEAD_LINES).select_dtypes(exclude="number")
        self._customs = frozenset(find_customs(_as_text(head)))
        self.names = distinct_names(map(str, frame.columns))
        self.reading = dict.fromkeys(["encoding", "separator", "header_line", "first_data_line"])

    def preview(self, rows: int = 8) -> list[list[str]]:
        return [[cell.strip() for cell in row] for row in _as_text(self._frame.head(rows))]

    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[list[NDArray[Any]]]:
        yield [
            series.to_numpy(float, na_value=np.nan)
            if series.dtype.kind in "biuf"
            else _as_text(series)
            for series in (self._frame.iloc[:, column] for column in columns)
        ]


def _as_text(data: "pd.DataFrame | pd.Series[Any]") -> NDArray[np.object_]:
    return data.astype(str).to_numpy(object, na_value="")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_LISTED:,} more" if len(names) > NAMES_LISTED else ""
    return ", ".join(map(repr, names[:NAMES_LISTED])) + more
