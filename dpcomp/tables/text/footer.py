"""Telling the notes below a table from its records."""

import re

import numpy as np

from dpcomp.tables.cells import Texts, kinds
from dpcomp.tables.text.header import column_kinds, is_detail

MAX_FOOTER_ROWS = 100
# A footer is judged against the data rows just above it.
TAIL_ROWS = 3 * MAX_FOOTER_ROWS
_FOOTNOTE = re.compile(r"\w+ ?: |©|[*#]+ ")


def find_footer(rows: Texts, lines: list[int]) -> int:
    """The index at which the footer starts among a table's last rows, none of them empty.

    Of the last rows that hold no value, it is the first that is not shaped like a record.
    """
    labels = kinds(rows)
    usual = column_kinds(labels)
    typed, filled = np.isin(usual, ["number", "date"]), labels != "blank"
    counts, firsts, places = filled.sum(axis=1), filled.argmax(axis=1), np.arange(len(rows))
    usual_count = np.median(counts[: len(rows) // 3 + 1])
    has_value = ((labels == usual) & typed).any(axis=1)
    starts_with_text = labels[places, firsts] == "text"
    misplaced = starts_with_text & typed[firsts]
    set_apart = np.diff(lines, prepend=lines[0]) > 1
    set_apart &= set_apart.mean() < 0.4
    end = len(rows)
    for row in range(len(rows) - 1, max(len(rows) - MAX_FOOTER_ROWS - 1, 0), -1):
        text, above = rows[row, firsts[row]].strip(), rows[:row, firsts[row]]
        is_note = bool(_FOOTNOTE.match(text) and not _FOOTNOTE.match(above[0].strip()))
        is_sparse = counts[row] == 1 < usual_count and text not in above
        if is_sparse and end == len(rows) and not set_apart[row] and text[0].isalnum():
            # A record may have nothing but its name.
            is_sparse = len(text) > 1.5 * max(map(len, above)) or not any(above)
        if has_value[row]:
            is_prose = row > 1 and _has_prose(rows[row, typed], rows[:row, typed])
            is_pair = misplaced[row] and set_apart[row] and counts[row] < usual_count
            if not (is_prose or is_pair or is_detail(rows, row, places[:1])):
                break
            end = row
        elif misplaced[row] or is_sparse or (is_note and (typed.any() or counts[row] == 1)):
            end = row
        elif not typed.any():
            break
        elif set_apart[row] or _has_prose(rows[row], rows[has_value]):
            end = row
    return end


def _has_prose(row: Texts, records: Texts) -> bool:
    """Whether a cell has far more words than any record has in its column."""
    return any(
        len(cell.split()) > 2 + 2 * max((len(each.split()) for each in column), default=0)
        for cell, column in zip(row, records.T, strict=True)
        if cell
    )
