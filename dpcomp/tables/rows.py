"""One pass over a file's data rows, in chunks, with an account of what was left out."""

import io
import re
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import NUMBER_STYLES, Floats, Texts, quote
from dpcomp.tables.columns import counted
from dpcomp.tables.footer import TAIL_ROWS, column_sums, find_footer
from dpcomp.tables.layout import Layout, no_rows
from dpcomp.tables.sections import check_one_table, find_totals
from dpcomp.tables.separator import SEPARATORS
from dpcomp.tables.source import Source

CHUNK_CELLS = 1_000_000
# Room for the commas of a footnote, which are not a fault as they would be in a data row.
SPARE_FIELDS = 8
# pandas pads short rows silently. A last field added to every line shows where each one ended.
END = "\x1e"
# Spreadsheets pad rows with separators, not always the table's own.
PADDING = SEPARATORS + " \xa0"

Counts = NDArray[np.intp]


class _MarkedText(io.TextIOBase):
    """The text as pandas reads it, with END closing every line."""

    def __init__(self, blocks: Iterator[str], separator: str) -> None:
        self._blocks = blocks
        self._ending = f"{separator}{END}\n"
        self.lines = 0

    def read(self, size: int | None = -1, /) -> str:
        block = next(self._blocks, "")
        self.lines += block.count("\n")
        return block.replace(END, " ").replace("\n", self._ending)


class Scan:
    """Iterate for grids of cells under the layout's names; `notes` is complete afterwards."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self._source, self._layout = source, layout
        self._width = layout.most_fields + SPARE_FIELDS + 1
        self._oddities: dict[str, tuple[int, int]] = {}
        self._next_line = layout.first_data_line
        self._remarks: list[str] = []

    def __iter__(self) -> Iterator[Texts]:
        rows = np.empty((0, self._width), dtype=object)
        lengths = lines = np.empty(0, dtype=np.intp)
        passed = 0
        for new_rows, new_lengths, new_lines in self._filled_rows():
            rows = np.concatenate([rows, new_rows])
            lengths = np.concatenate([lengths, new_lengths])
            lines = np.concatenate([lines, new_lines])
            # The last rows are held back until it is known whether they are a footer.
            if (cut := len(rows) - TAIL_ROWS) > 0:
                yield self._accept(rows[:cut], lengths[:cut], lines[:cut])
                rows, lengths, lines = rows[cut:], lengths[cut:], lines[cut:]
                passed += cut
        if not len(rows):
            raise no_rows()
        earlier_sums = cache(partial(self._sums, passed)) if passed else None
        end = find_footer(rows, lines.tolist(), earlier_sums)
        if end < len(rows):
            self._remarks.append(
                f"Left out {counted(len(rows) - end, 'line')} of totals or notes below the table, "
                f"from line {lines[end]}: {quote(' '.join(rows[end]))}."
            )
        yield self._accept(rows[:end], lengths[:end], lines[:end])

    @property
    def notes(self) -> list[str]:
        oddities = [
            f"{what}: {counted(count, 'row')}, first on line {line}."
            for what, (count, line) in self._oddities.items()
        ]
        return [*self._layout.notes, *oddities, *self._remarks]

    def _filled_rows(self) -> Iterator[tuple[Texts, Counts, Counts]]:
        """Chunks of the rows that are not empty, with the field count and line number of each."""
        for rows, lines in self._records():
            lengths = np.full(len(rows), self._layout.fields)
            uneven = np.flatnonzero(rows[:, self._layout.fields] != END)
            ends = rows[uneven] == END
            # pandas cuts off the first row of a chunk where it would refuse any other.
            for row in uneven[~ends.any(axis=1)]:
                raise self._too_wide(lines[row], "several")
            lengths[uneven] = ends.argmax(axis=1)
            rows[np.arange(len(rows)), lengths] = ""
            empty = np.arange(len(rows))
            for column in rows.T[: lengths.max(initial=0)]:
                empty = empty[[not cell.strip(PADDING) for cell in column[empty]]]
            if len(empty):
                rows, lengths, lines = (np.delete(a, empty, axis=0) for a in (rows, lengths, lines))
            yield rows, lengths, lines

    def _records(self) -> Iterator[tuple[Texts, Counts]]:
        layout = self._layout
        seen = 0
        text = _MarkedText(self._source.blocks(), layout.separator)
        try:
            for frame in pd.read_csv(
                text,
                engine="c",
                sep=layout.separator,
                skipinitialspace=True,
                names=range(self._width),
                index_col=False,
                dtype=object,
                na_filter=False,
                low_memory=False,
                chunksize=CHUNK_CELLS // self._width,
            ):
                lines = np.arange(len(frame)) + seen + 1
                skip = max(layout.first_data_line - 1 - seen, 0)
                seen += len(frame)
                yield frame.to_numpy(copy=True)[skip:], lines[skip:]
        except pd.errors.ParserError as error:
            raise self._explain(str(error)) from error
        if text.lines > seen:
            self._remarks.append(
                f"Quoted cells run over {counted(text.lines - seen, 'line end')}. "
                "If rows are missing, look for a stray quote."
            )

    def _accept(self, rows: Texts, lengths: Counts, lines: Counts) -> Texts:
        layout = self._layout
        for position in sorted(set(range(lengths.max(initial=0))) - set(layout.positions)):
            for row in np.flatnonzero(rows[:, position] != ""):
                if rows[row, position].strip(PADDING):
                    raise self._too_wide(lines[row], quote(rows[row, position]))
        short, long = lengths <= layout.positions[-1], lengths > layout.fields
        self._count("Too few fields, so the last columns count as missing", lines[short])
        self._count("Extra fields, all empty, were ignored", lines[long])
        cells = rows[:, layout.positions]
        skipped = np.diff(lines, prepend=self._next_line - 1) - 1
        self._next_line = lines[-1] + 1
        gaps = np.flatnonzero(skipped)
        if len(layout.positions) == 1:
            # In a single column these may be missing values, so the user is told how many.
            self._count("Empty lines were skipped", np.repeat(lines - skipped, skipped))
        elif len(gaps):
            check_one_table(cells, lines, gaps, layout.names)
        totals, subtotals = find_totals(cells[:, 0])
        self._count("Rows labelled as totals count as records", lines[totals])
        self._count("Subtotals were left out", lines[subtotals])
        return np.delete(cells, subtotals, axis=0) if len(subtotals) else cells

    def _sums(self, count: int) -> Floats:
        """The column sums of the first `count` rows, from a pass of its own."""
        sums = np.zeros((len(NUMBER_STYLES), self._width))
        for rows, _, _ in Scan(self._source, self._layout)._filled_rows():
            sums += column_sums(rows[:count])
            count = max(count - len(rows), 0)
        return sums

    def _count(self, what: str, lines: Counts) -> None:
        if len(lines):
            count, first = self._oddities.get(what, (0, lines[0]))
            self._oddities[what] = count + len(lines), first

    def _too_wide(self, line: object, extra: str) -> InputError:
        return InputError(
            f"Line {line} has more fields than the table's "
            f"{counted(len(self._layout.names), 'column')}, leaving {extra} over. Put quotes round "
            f"any cell that contains {self._layout.separator!r}, or name the column in the header."
        )

    def _explain(self, complaint: str) -> InputError:
        if match := re.search(r"fields in line (\d+)", complaint):
            return self._too_wide(match[1], "several")
        if match := re.search(r"EOF inside string starting at row (\d+)", complaint):
            return InputError(
                f"A quote opens on line {int(match[1]) + 1} and is never closed. "
                "Close it or remove it."
            )
        return InputError(f"The rows cannot be split ({complaint.strip()}). Save it again as CSV.")
