"""A table in delimited text."""

import csv
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dpcomp.tables.reading import NO_SEPARATOR, Reading
from dpcomp.tables.source import Source
from dpcomp.tables.table import Chunk, Table
from dpcomp.tables.text.footer import find_footer
from dpcomp.tables.text.layout import find_layout, tidied
from dpcomp.tables.text.records import Counts, Rows
from dpcomp.tables.text.rows import Scan
from dpcomp.tables.text.totals import find_totals, search
from dpcomp.wording import counted

# A larger file is searched for totals only if its ends show a sign of them.
_ALWAYS_SEARCHED = 2**21
_END_ROWS = 1_000
_NO_LINES = np.zeros(0, np.intp)


class TextTable(Table):
    def __init__(self, source: Source, given: Reading, notes: Sequence[str] = ()) -> None:
        self._source, self._notes = source, notes
        self._layout = layout = find_layout(source, given)
        super().__init__(
            layout.names,
            layout.customs,
            given,
            format="text",
            encoding=source.encoding,
            separator=None if layout.separator == NO_SEPARATOR else layout.separator,
            header_line=layout.header_line,
            first_data_line=layout.first_data_line,
        )

    def with_totals(self) -> Table:
        return TextTable(self._source, replace(self._given, totals="keep"), self._notes)

    def _chunks(self, columns: Sequence[int], notes: list[str]) -> Iterator[Chunk]:
        totals, remarks = self._totals
        yield from (scan := self._scan(columns, totals))
        notes += [*self._notes, *scan.notes, *remarks]
        if self._source.has_stray_bytes:
            notes.append(
                f"Some characters are not {self._source.encoding}, or were lost earlier. Each is "
                "read as “�”."
            )

    def _scan(self, columns: Sequence[int], totals: Counts) -> Scan:
        layout = replace(self._layout, customs=self._customs)
        return Scan(self._source, layout, columns, self._given.last_data_line, totals)

    @functools.cached_property
    def _totals(self) -> tuple[Counts, list[str]]:
        """The lines to leave out, found once so that every column loses the same, and notes."""
        choice = self._given.totals or ("keep" if self._given.last_data_line else None)
        is_worth_it = choice == "drop" or self._source.size <= _ALWAYS_SEARCHED
        proven, doubted = (
            search(self._rows(), self._customs)
            if is_worth_it or self._ends_show_totals()
            else ({}, {})
        )
        left_out = {} if choice == "keep" else proven | (doubted if choice == "drop" else {})
        if isinstance(choice, tuple):
            left_out |= {line: doubted.get(line, "") for line in choice if line not in proven}
        kept = {line: text for line, text in (proven | doubted).items() if line not in left_out}
        notes = [
            f"{what}: {counted(len(rows), 'row')}, first on line {min(rows)}"
            f"{f' ({rows[min(rows)]})' if rows[min(rows)] else ''}. {remedy}"
            for what, rows, remedy in (
                ("Totals were left out", left_out, "To count them, set totals to keep."),
                (
                    "Rows that look like totals count as records",
                    kept,
                    "To leave them out, set totals to drop, or to their lines.",
                ),
            )
            if rows
        ]
        return np.array(sorted(left_out), np.intp), notes

    def _rows(self) -> Iterator[Rows]:
        runs = self._scan((), _NO_LINES).records(quick=False)
        return (run for run in runs if isinstance(run, Rows) and len(run))

    def _ends_show_totals(self) -> bool:
        layout = self._layout
        text = "\n".join(self._source.last_lines[-_END_ROWS:]).replace("\0", " ")
        lines = tidied(text, layout.separator, layout.cuts, layout.has_hashes)[0].split("\n")
        width = layout.most_fields
        split = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
        last = np.array([(row + [""] * width)[:width] for row in split if any(row)], object)
        ends = [rows.cells[:_END_ROWS] for rows in itertools.islice(self._rows(), 1)]
        if len(last):
            ends.append(last[: find_footer(last, [*range(len(last))])][:, layout.positions])
        for cells, end in zip(ends, (0, -1), strict=False):
            verdict = find_totals(cells, self._customs)
            sizes = abs(np.nan_to_num(verdict.values))
            if (verdict.totals | verdict.doubts).any() or (
                4 * sizes[end] > sizes.sum(axis=0)
            ).any():
                return True
        return False
