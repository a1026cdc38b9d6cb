"""One pass over a file's data rows, in chunks, with an account of what was left out."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import Texts, quote
from dpcomp.tables.columns import counted
from dpcomp.tables.footer import MAX_FOOTER_ROWS, find_footer
from dpcomp.tables.layout import Layout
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
        self._oddities: dict[str, tuple[int, int]] = {}
        self._next_line = layout.first_data_line
        self._remarks: list[str] = []

    def __iter__(self) -> Iterator[Texts]:
        chunks = self._filled_rows()
        rows, lengths, lines = next(chunks)
        for new_rows, new_lengths, new_lines in chunks:
            # The last rows are held back until it is known whether they are a footer.
            cut = max(len(rows) - 3 * MAX_FOOTER_ROWS, 0)
            yield self._accept(rows[:cut], lengths[:cut], lines[:cut])
            rows = np.concatenate([rows[cut:], new_rows])
            lengths = np.concatenate([lengths[cut:], new_lengths])
            lines = np.concatenate([lines[cut:], new_lines])
        end = find_footer(rows, lines.tolist()) if len(rows) else 0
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
            lengths[uneven] = (rows[uneven] == END).argmax(axis=1)
            rows[np.arange(len(rows)), lengths] = ""
            empty = np.arange(len(rows))
            for column in rows.T[: lengths.max(initial=0)]:
                empty = empty[[not cell.strip(PADDING) for cell in column[empty]]]
            if len(empty):
                rows, lengths, lines = (np.delete(a, empty, axis=0) for a in (rows, lengths, lines))
            yield rows, lengths, lines

    def _records(self) -> Iterator[tuple[Texts, Counts]]:
        layout = self._layout
        width = layout.most_fields + SPARE_FIELDS + 1
        seen = 0
        text = _MarkedText(self._source.blocks(), layout.separator)
        try:
            for frame in pd.read_csv(
                text,
                engine="c",
                sep=layout.separator,
                skipinitialspace=layout.separator != " ",
                names=range(width),
                index_col=False,
                dtype=object,
                na_filter=False,
                low_memory=False,
                chunksize=CHUNK_CELLS // width,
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
        if len(layout.positions) == 1 and len(lines):
            # In a single column, an empty line is how a missing value is written.
            spread = np.full((lines[-1] + 1 - self._next_line, 1), "", dtype=object)
            spread[lines - self._next_line] = cells
            cells, self._next_line = spread, lines[-1] + 1
        return cells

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
