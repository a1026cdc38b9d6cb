"""Telling footnotes and totals at the end of a table from its data."""

import re

import numpy as np

from dpcomp.tables.cells import NUMBER_STYLES, Texts, kinds, read_cells
from dpcomp.tables.header import column_kinds

MAX_FOOTER_ROWS = 100
TOTAL_WORD = r"(?:grand |sub)?totals?|total[ei]|totaal|sum(?:me|ma|a)?|(?:ins)?gesamt|mean|average"
TOTAL = re.compile(rf"(?:{TOTAL_WORD})\s*(?:\(.*\))?\s*:?", re.I)
FOOTNOTE = re.compile(r"(?:sources?|notes?|quelle|stand|exported|generated)\s*:|©|[*#]+ ", re.I)


def find_footer(rows: Texts, lines: list[int]) -> int:
    """The index at which the footer starts among a table's last rows, none of them empty."""
    offset = max(len(rows) - 3 * MAX_FOOTER_ROWS, 0)
    labels = kinds(rows[offset:])
    usual = column_kinds(labels)
    typed = np.isin(usual, ["number", "date"])
    filled = labels != "blank"
    usual_count = np.median(filled.sum(axis=1))

    def is_footer(row: int) -> bool:
        label, cells = labels[row - offset], filled[row - offset]
        first = int(cells.argmax())
        text = rows[row, first].strip()
        misplaced = label[first] == "text" and typed[first]
        # A label that also occurs further up is a category, as in male, female, total.
        if TOTAL.fullmatch(text):
            return bool(misplaced or rows[row, first] not in rows[:row, first])
        if FOOTNOTE.match(text):
            return not FOOTNOTE.match(rows[0, first].strip())
        if not ((label == usual) & typed).any():
            sparse = cells.sum() == 1 < usual_count
            return bool(misplaced or (label[first] == "text" and sparse))
        if misplaced and lines[row] > lines[row - 1] + 1:
            return True
        unlabelled = not cells[0] and filled[: row - offset, 0].all()
        suspect = misplaced or unlabelled or re.search(TOTAL_WORD, text, re.I)
        return bool(suspect) and _is_sum(rows[: row + 1, (label == "number") & typed])

    end = len(rows)
    while end > max(len(rows) - MAX_FOOTER_ROWS, 1) and is_footer(end - 1):
        end -= 1
    return end


def _is_sum(rows: Texts) -> bool:
    """Whether the last row adds up the rows above it."""
    cells = read_cells(rows.ravel())
    for style in NUMBER_STYLES:
        values = cells.values[style, cells.codes].reshape(rows.shape)
        with np.errstate(all="ignore"):
            adds_up = np.allclose(np.nansum(values[:-1], axis=0), values[-1], rtol=1e-4, atol=0)
        if adds_up and len(rows) > 2 and values[-1].any():
            return True
    return False
