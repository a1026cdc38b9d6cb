"""Splitting lines into cells, whatever their quirks. `regular` has a quicker way for most lines."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import Texts
from dpcomp.tables.text.layout import Layout
from dpcomp.tables.text.separator import SEPARATORS
from dpcomp.wording import counted

CHUNK_CELLS = 1_000_000
# Room for the commas of a footnote, which are not a fault as they would be in a data row.
SPARE_FIELDS = 8
# pandas pads short rows silently. A last field added to every line shows where each one ended.
END = "\x1e"
# Spreadsheets pad rows with separators, not always the table's own.
PADDING = SEPARATORS + " \xa0"

Counts = NDArray[np.intp]


@dataclass(frozen=True)
class Rows:
    cells: Texts
    lengths: Counts
    """Each row's number of fields."""
    lines: Counts

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, which: Any) -> "Rows":
        return Rows(self.cells[which], self.lengths[which], self.lines[which])

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def filled(self) -> "Rows":
        empty = np.arange(len(self))
        for column in self.cells.T[: self.lengths.max(initial=0)]:
            empty = empty[[not cell.strip(PADDING) for cell in column[empty]]]
        return self[np.delete(np.arange(len(self)), empty)] if len(empty) else self


def whole_records(text: str, separator: str, most: int) -> int:
    """The length of up to `most` records, before any whose quote is still open."""
    if '"' not in text and most >= len(text):
        return len(text)
    mark = re.escape(separator)
    field = rf' *+(?>"(?>(?:[^"]++|"")*)"|(?!"))[^{mark}\n]*+'
    match = re.match(rf"(?:(?>{field}(?:{mark}{field})*\n)){{0,{most}}}", text)
    assert match
    return match.end()


def split(text: str, layout: Layout, first_line: int) -> Iterator[Rows]:
    """`text` holds whole records."""
    width, ending = layout.most_fields + SPARE_FIELDS + 1, f"{layout.separator}{END}\n"
    # pandas would take the number of columns from a first row that is too long.
    marked = ("x\n" + text.replace(END, " ")).replace("\n", ending)
    line = first_line - 1
    try:
        for frame in pd.read_csv(
            io.StringIO(marked),
            engine="c",
            sep=layout.separator,
            skipinitialspace=True,
            names=range(width),
            index_col=False,
            dtype=object,
            na_filter=False,
            low_memory=False,
            chunksize=CHUNK_CELLS // width,
        ):
            lines = np.arange(len(frame)) + line
            line += len(frame)
            yield _measured(frame.to_numpy(copy=True), lines, layout)[lines >= first_line]
    except pd.errors.ParserError as error:
        if match := re.search(r"fields in line (\d+)", str(error)):
            raise too_wide(layout, first_line + int(match[1]) - 2, "several") from error
        raise InputError(f"The rows cannot be split ({error}). Save it again as CSV.") from error


def _measured(cells: Texts, lines: Counts, layout: Layout) -> Rows:
    lengths = np.full(len(cells), layout.fields)
    uneven = np.flatnonzero(cells[:, layout.fields] != END)
    ends = cells[uneven] == END
    # pandas cuts off the first row of a chunk where it would refuse any other.
    for row in uneven[~ends.any(axis=1)]:
        raise too_wide(layout, lines[row], "several")
    lengths[uneven] = ends.argmax(axis=1)
    cells[np.arange(len(cells)), lengths] = ""
    return Rows(cells, lengths, lines)


def too_wide(layout: Layout, line: object, extra: str) -> InputError:
    remedy = f"Put quotes round any cell that contains {layout.separator!r}"
    if layout.separator == " ":
        remedy = "Align the columns or save the table as CSV"
    return InputError(
        f"Line {line} has more fields than the table's {counted(len(layout.names), 'column')}, "
        f"leaving {extra} over. {remedy}, or name the column in the header."
    )
