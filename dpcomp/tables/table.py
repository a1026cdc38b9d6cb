"""A table of any format: its columns, a summary, and their values."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.errors import InputError, blame
from dpcomp.tables.categories import Categories, Collector
from dpcomp.tables.cells import Floats, Style
from dpcomp.tables.columns import ColumnSummary, Tally, proven_by
from dpcomp.tables.names import find_column, split_columns
from dpcomp.tables.reading import Reading
from dpcomp.tables.rules import Rules, Run, as_texts, customs_of
from dpcomp.tables.spool import Spool
from dpcomp.wording import listed

Chunk = list[Run]
"""Some rows, column by column."""


@dataclass(frozen=True)
class Description:
    rows: int
    notes: tuple[str, ...]
    columns: tuple[ColumnSummary, ...]


@dataclass(frozen=True)
class Numbers:
    values: Floats  # rows x columns, NaN where a cell is missing, unparsed or infinite
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Spooled:
    """A column that has been read to its end."""

    tally: Tally
    spool: Spool

    def runs(self) -> Iterator[Floats]:
        assert self.tally.style is not None
        return self.spool.runs(self.tally.style)


class Table(ABC):
    """Named columns that are read on demand. Any method may raise InputError."""

    def __init__(
        self, names: tuple[str, ...], customs: Collection[Style], given: Reading, **facts: Any
    ) -> None:
        self.names, self._given = names, given
        usual = dict.fromkeys(["encoding", "separator", "header_line", "first_data_line"])
        self.reading: dict[str, Any] = usual | facts
        self.orders: dict[str, tuple[str, ...]] = {}
        """The categories of the columns that declare their order."""
        self._customs = customs_of(given, customs)
        # What was read last is kept, because a form's preview asks again at each keystroke.
        self._spooled: tuple[dict[str, Spooled], list[str]] = {}, []
        self._collected: list[dict[Hashable, Categories | None]] = []
        with blame("types"):
            self._types = {self.find(name): kind for name, kind in given.types.items()}

    @property
    def has_guessed_header(self) -> bool:
        return bool(self.reading["header_line"]) and self._given.header_line is None

    def find(self, name: str) -> str:
        return find_column(self.names, name)

    def find_all(self, given: str | Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.find, split_columns(self.names, given)))

    def with_totals(self) -> "Table":
        """For a list in which no row is a total, whatever its figures add up to."""
        return self

    def preview(self, rows: int = 8) -> list[list[str]]:
        """The first data rows, as text."""
        return [*map(list, zip(*self.first_cells(self.names, rows), strict=True))]

    def first_cells(self, names: Sequence[str], rows: int) -> list[list[str]]:
        """The same for some columns, and column by column."""
        found: list[list[str]] = [[] for _ in names]
        places = {name: place for place, name in enumerate(self.names)}
        for chunk in self._chunks([places[name] for name in names], []) if names else ():
            for cells, run in zip(found, chunk, strict=True):
                cells += [cell.strip() for cell in as_texts(run, rows - len(cells))]
            if len(found[0]) >= rows:
                break
        return found

    def describe(self) -> Description:
        """Read every column to the end and summarise it."""
        tallies, rows, notes = self._survey
        notes = [*notes, *(note for tally in tallies for note in tally.notes())]
        return Description(rows, tuple(notes), tuple(tally.summary() for tally in tallies))

    @functools.cached_property
    def _survey(self) -> tuple[list[Tally], int, list[str]]:
        tallies, rows, notes = self._tally(self.names)
        customs = self._customs | proven_by(tallies)
        for tally in tallies:
            tally.customs = customs if tally.problem() else tally.customs
        return tallies, rows, notes

    def _tally(
        self, names: Sequence[str], spools: Sequence[Spool] = ()
    ) -> tuple[list[Tally], int, list[str]]:
        tallies = [
            Tally(name, self._customs, self._types.get(name), self._given.missing) for name in names
        ]
        rules = [Rules(self._given, self._types.get(name)) for name in names]
        rows, notes = 0, list[str]()
        for chunk in self._chunks([*map(self.names.index, names)], notes):
            rows += len(chunk[0])
            for index, run in enumerate(chunk):
                tallies[index].add(cells := rules[index].read(run))
                if spools:
                    spools[index].add(cells)
        return tallies, rows, notes

    def spool(self, names: Sequence[str]) -> tuple[list[Spooled], list[str]]:
        """These columns, none of them in doubt, and the notes on reading them."""
        if not names:
            raise InputError(f"Choose at least one of the columns {listed(self.names)}.")
        columns, notes = self._spool_once([*map(self.find, names)])
        for tally in (column.tally for column in columns):
            tally.check_filled()
            if tally.problem():
                # Another column may settle it, anywhere in the file.
                tally.customs = self._survey[0][self.names.index(tally.name)].customs
            if problem := tally.problem():
                raise problem
            notes += tally.notes()
        return columns, list(dict.fromkeys(notes))

    def _spool_once(self, names: Sequence[str]) -> tuple[list[Spooled], list[str]]:
        kept, notes = self._spooled
        if not kept.keys() >= set(names):
            self._spooled = kept, notes = {}, []
            spools = [Spool(len(names)) for _ in names]
            tallies, _, notes = self._tally(names, spools)
            kept = dict(zip(names, map(Spooled, tallies, spools), strict=True))
            self._spooled = kept, notes
        return [kept[name] for name in names], list(notes)

    def numbers(self, names: Sequence[str]) -> Numbers:
        """The values of number columns, with one row for each row that `describe` counts."""
        columns, notes = self.spool(names)
        values = np.empty((sum(columns[0].spool.lengths), len(names)))
        for column, target in zip(columns, values.T, strict=True):
            column.tally.check_numbers()
            np.concatenate(list(column.runs()), out=target)
        values[np.isinf(values)] = np.nan
        return Numbers(values, tuple(notes))

    def categories(
        self, known: Mapping[str, Collection[str]], most: int
    ) -> list[Categories | None]:
        """These columns' cells as texts, or None for a column with more than `most` of them.

        `known` gives each column's name, and the categories that it is known to have.
        """
        keys = [(most, name, frozenset(each)) for name, each in known.items()]
        kept = next((each for each in self._collected if all(key in each for key in keys)), None)
        if kept is None:
            kept = dict(zip(keys, self._collect(known, most), strict=True))
            # Two, because each axis of a histogram asks for itself.
            self._collected = [*self._collected[-1:], kept]
        return [kept[key] for key in keys]

    def _collect(self, known: Mapping[str, Collection[str]], most: int) -> list[Categories | None]:
        gaps = self._given.missing
        collectors = [
            Collector(name, most, each, gaps, is_literal=self._types.get(name) == "text")
            for name, each in zip(map(self.find, known), known.values(), strict=True)
        ]
        for chunk in self._chunks([self.names.index(each.name) for each in collectors], []):
            for collector, run in zip(collectors, chunk, strict=True):
                collector.add(as_texts(run))
        return [collector.categories() for collector in collectors]

    @abstractmethod
    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[Chunk]:
        """The rows of these columns, from the first. Adds to `notes`."""
