"""One pass over a file's data rows, in chunks, with an account of what was left out."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from dpcomp.errors import InputError
from dpcomp.tables.cells import NUMBER_STYLES, Floats, Texts, quote
from dpcomp.tables.limits import MAX_LINE_LENGTH, MAX_LINES
from dpcomp.tables.source import Source
from dpcomp.tables.table import Chunk
from dpcomp.tables.text.footer import TAIL_ROWS, column_sums, find_footer
from dpcomp.tables.text.layout import Layout, endless_cell, no_rows
from dpcomp.tables.text.records import END, PADDING, Counts, Rows, split, too_wide, whole_records
from dpcomp.tables.text.regular import Column, look_ahead, texts_of
from dpcomp.tables.text.sections import check_one_table, find_headers, find_totals
from dpcomp.wording import counted

# Each column of a block has a fixed cost, so wide tables take larger blocks.
_BLOCK_PER_FIELD, _LARGEST_BLOCK = 2**14, 2**23


class Scan:
    """Iterate for chunks of these columns; `notes` is complete afterwards.

    With a `last_line`, every row up to it is a record, even one that looks like a total.
    """

    def __init__(
        self, source: Source, layout: Layout, columns: Sequence[int], last_line: int | None
    ) -> None:
        self._source, self._layout, self._columns = source, layout, columns
        self._last_line = last_line
        self._oddities: dict[str, tuple[int, int]] = {}
        self._line, self._next_line = 1, layout.first_data_line
        self._remarks: list[str] = []

    def __iter__(self) -> Iterator[Chunk]:
        held: Rows | None = None
        passed = 0
        for run in self._runs():
            if isinstance(run, list):
                if held:
                    yield self._accept(held)
                yield [*run]
                passed, held = passed + len(held or ()) + len(run[0]), None
                self._next_line = self._line
                continue
            held = held + run if held else run
            # The last rows are held back until it is known whether they are a footer.
            if (cut := len(held) - TAIL_ROWS) > 0:
                yield self._accept(held[:cut])
                passed, held = passed + cut, held[cut:]
        if held:
            yield self._accept(held if self._last_line else self._without_footer(held, passed))
        elif not passed:
            raise no_rows()

    @property
    def notes(self) -> list[str]:
        oddities = [
            f"{what}: {counted(count, 'row')}, first on line {line}."
            for what, (count, line) in sorted(self._oddities.items())
        ]
        return [*self._layout.notes, *oddities, *self._remarks]

    def _runs(self) -> Iterator[Rows | list[Column]]:
        """The rows that are not empty."""
        layout, last = self._layout, self._last_line or 2 * MAX_LINES
        size = min(_BLOCK_PER_FIELD * (layout.fields + 2), _LARGEST_BLOCK)
        open_record, line_ends = "", 0
        for block, regular in look_ahead(self._source.blocks(size), layout, self._columns):
            is_data = layout.first_data_line < self._line < last - len(block)
            if regular and is_data and not open_record:
                self._line += len(regular[0])
                yield regular
                continue
            text = open_record + block
            end = whole_records(text, layout.separator, last - self._line + 1)
            open_record, line_ends = text[end:], line_ends + text.count("\n", 0, end)
            for rows in split(text[:end], layout, self._line):
                self._line, line_ends = self._line + len(rows), line_ends - len(rows)
                yield rows[rows.lines >= layout.first_data_line].filled()
            if self._line > last:
                return
            if len(open_record) > MAX_LINE_LENGTH:
                raise endless_cell(self._line)
        if open_record:
            raise InputError(
                f"A quote opens on line {self._line} and is never closed. Close it or remove it."
            )
        if line_ends:
            self._remarks.append(
                f"Quoted cells run over {counted(line_ends, 'line end')}. "
                "If rows are missing, look for a stray quote."
            )

    def _without_footer(self, rows: Rows, passed: int) -> Rows:
        earlier_sums = cache(partial(self._sums, passed, rows.cells.shape[1])) if passed else None
        end = find_footer(rows.cells, rows.lines.tolist(), earlier_sums)
        if end < len(rows):
            self._remarks.append(
                f"Left out {counted(len(rows) - end, 'line')} of totals or notes below the table, "
                f"from line {rows.lines[end]}: {quote(' '.join(rows.cells[end]))}."
            )
        return rows[:end]

    def _accept(self, rows: Rows) -> Chunk:
        layout, lengths, lines = self._layout, rows.lengths, rows.lines
        for position in sorted(set(range(lengths.max(initial=0))) - set(layout.positions)):
            for row in np.flatnonzero(rows.cells[:, position] != ""):
                if (cell := rows.cells[row, position]).strip(PADDING):
                    raise too_wide(layout, lines[row], quote(cell))
        short, long = lengths <= layout.positions[-1], lengths > layout.fields
        self._count("Too few fields, so the last columns count as missing", lines[short])
        self._count("Extra fields, all empty, were ignored", lines[long])
        cells = rows.cells[:, layout.positions]
        skipped = np.diff(lines, prepend=self._next_line - 1) - 1
        self._next_line = lines[-1] + 1
        gaps = np.flatnonzero(skipped)
        if len(layout.positions) == 1:
            # In a single column these may be missing values, so the user is told how many.
            self._count("Empty lines were skipped", np.repeat(lines - skipped, skipped))
        elif len(gaps) and not self._last_line:
            check_one_table(cells, lines, gaps, layout.names)
        if not self._last_line:
            totals, subtotals = find_totals(cells)
            self._count("Rows labelled as totals count as records", lines[totals])
            self._count("Subtotals were left out", lines[subtotals])
            headers = find_headers(cells, lines, layout.names)
            self._count("Repeated headers were left out", lines[headers])
            cells = np.delete(cells, np.union1d(subtotals, headers), axis=0)
        return [self._unmarked(cells[:, column]) for column in self._columns]

    def _unmarked(self, column: Texts) -> Texts:
        """The line ends inside quoted cells were marked like any other."""
        if END not in "".join(column.tolist()):
            return column
        mark = self._layout.separator + END
        return np.array([cell.replace(mark, "") for cell in column], dtype=object)

    def _sums(self, count: int, width: int) -> Floats:
        """The column sums of the first `count` rows, from a pass of its own."""
        sums, positions = np.zeros((len(NUMBER_STYLES), width)), self._layout.positions
        for run in Scan(self._source, self._layout, range(len(positions)), None)._runs():
            if isinstance(run, list):
                texts = [texts_of(column.strings) for column in run]
                sums[:, positions] += column_sums(np.stack(texts, axis=1))
            else:
                sums += column_sums(run.cells[:count])
            count = max(count - len(run[0] if isinstance(run, list) else run), 0)
        return sums

    def _count(self, what: str, lines: Counts) -> None:
        if len(lines):
            count, first = self._oddities.get(what, (0, lines[0]))
            self._oddities[what] = count + len(lines), first
