"""One pass over a file's data rows, in chunks, with an account of what was left out."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from dpcomp.errors import InputError
from dpcomp.tables.cells import Texts, quote
from dpcomp.tables.limits import MAX_LINE_LENGTH, MAX_LINES
from dpcomp.tables.source import Source
from dpcomp.tables.table import Chunk
from dpcomp.tables.text.footer import TAIL_ROWS, find_footer
from dpcomp.tables.text.layout import Layout, endless_cell, no_rows, tidied
from dpcomp.tables.text.records import END, PADDING, Counts, Rows, split, too_wide, whole_records
from dpcomp.tables.text.regular import Column, look_ahead
from dpcomp.tables.text.sections import check_one_table, find_headers
from dpcomp.wording import counted

# Each column of a block has a fixed cost, so wide tables take larger blocks.
_BLOCK_PER_FIELD, _LARGEST_BLOCK = 2**14, 2**23


class Scan:
    """Iterate for chunks of these columns; `notes` is complete afterwards.

    With a `last_line`, every row up to it is a record, even one that looks like a note.
    `totals` are the lines to leave out, in order.
    """

    def __init__(
        self,
        source: Source,
        layout: Layout,
        columns: Sequence[int],
        last_line: int | None,
        totals: Counts,
    ) -> None:
        self._source, self._layout, self._columns = source, layout, columns
        self._last_line, self._totals = last_line, totals
        self._oddities: dict[str, tuple[int, int]] = {}
        self._line, self._next_line = 1, layout.first_data_line
        self._remarks: list[str] = []

    def __iter__(self) -> Iterator[Chunk]:
        for run in self.records():
            yield (
                [*run]
                if isinstance(run, list)
                else [*map(self._unmarked, run.cells.T[[*self._columns]])]
            )

    def records(self, *, quick: bool = True) -> Iterator[Rows | list[Column]]:
        held: Rows | None = None
        is_empty = True
        for run in self._runs(quick):
            is_empty &= not len(run)
            if isinstance(run, list):
                if held:
                    yield self._accept(held)
                yield run
                held, self._next_line = None, self._line
                continue
            held = held + run if held else run
            # The last rows are held back until it is known whether they are a footer.
            if (cut := len(held) - TAIL_ROWS) > 0:
                yield self._accept(held[:cut])
                held = held[cut:]
        if is_empty:
            raise no_rows()
        if held:
            yield self._accept(held if self._last_line else self._without_footer(held))

    @property
    def notes(self) -> list[str]:
        oddities = [
            f"{what}: {counted(count, 'row')}, first on line {line}."
            for what, (count, line) in sorted(self._oddities.items())
        ]
        return [*self._layout.notes, *oddities, *self._remarks]

    def _runs(self, quick: bool) -> Iterator[Rows | list[Column]]:
        """The rows that are not empty."""
        layout, last = self._layout, self._last_line or 2 * MAX_LINES
        size = min(_BLOCK_PER_FIELD * (layout.fields + 2), _LARGEST_BLOCK)
        open_record, line_ends = "", 0
        blocks = self._blocks(size)
        for block, regular in (
            look_ahead(blocks, layout, self._columns)
            if quick
            else zip(blocks, itertools.repeat(None))
        ):
            is_data = layout.first_data_line < self._line < last - len(block)
            if regular and is_data and not open_record and not self._has_total(len(regular[0])):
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

    def _has_total(self, lines: int) -> bool:
        return bool(np.ptp(self._totals.searchsorted([self._line, self._line + lines])))

    def _blocks(self, size: int) -> Iterator[str]:
        layout, comments, emptied = self._layout, self._layout.comments, 0
        for block in self._source.blocks(size):
            if comments:
                *above, rest = block.split("\n", comments)
                block, comments = "\n" * len(above) + rest, comments - len(above)
            block, count = tidied(block, layout.separator, layout.cuts, layout.has_hashes)
            emptied += count
            yield block
        if emptied:
            self._remarks.append(f"Skipped {counted(emptied, 'line')} of comments or ruling.")

    def _without_footer(self, rows: Rows) -> Rows:
        others = rows[~np.isin(rows.lines, self._totals)]
        end = (
            find_footer(others.cells, [*others.lines - self._totals.searchsorted(others.lines)])
            if others
            else 0
        )
        end = rows.lines.searchsorted(others.lines[end]) if end < len(others) else len(rows)
        if end < len(rows):
            self._remarks.append(
                f"Left out {counted(len(rows) - end, 'line')} of notes below the table, "
                f"from line {rows.lines[end]}: {quote(' '.join(rows.cells[end]))}."
            )
        return rows[:end]

    def _accept(self, rows: Rows) -> Rows:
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
        kept = ~np.isin(lines, self._totals)
        if not self._last_line:
            headers = find_headers(cells, lines, layout.names)
            self._count("Repeated headers were left out", lines[headers])
            kept[headers] = False
        accepted = Rows(cells, lengths, lines)
        return accepted if kept.all() else accepted[kept]

    def _unmarked(self, column: Texts) -> Texts:
        """The line ends inside quoted cells were marked like any other."""
        if END not in "".join(column.tolist()):
            return column
        mark = self._layout.separator + END
        return np.array([cell.replace(mark, "") for cell in column], dtype=object)

    def _count(self, what: str, lines: Counts) -> None:
        if len(lines):
            count, first = self._oddities.get(what, (0, lines[0]))
            self._oddities[what] = count + len(lines), first
