"""Telling footnotes and totals at the end of a table from its data."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dpcomp.tables.cells import LONGEST_VALUE, NUMBER_STYLES, Floats, Texts, kinds, read_cells
from dpcomp.tables.orders import is_step_among
from dpcomp.tables.text.header import column_kinds

MAX_FOOTER_ROWS = 100
# A footer is judged against the data rows just above it.
TAIL_ROWS = 3 * MAX_FOOTER_ROWS
# With fewer terms, a record may equal the sum of those above it by chance.
CONVINCING_TERMS = 6

TOTAL_WORD = r"(?:grand |sub)?totals?|total[ei]|totaal|sum(?:me|ma|a)?|(?:ins)?gesamt|mean|average"
TOTAL = re.compile(rf"(?:{TOTAL_WORD})\s*(?:\(.*\)\s*)?:?", re.I)
TOTAL_HINT = re.compile(rf"{TOTAL_WORD}|^(?:over)?all\b", re.I)
# On its own, such a word may be a value: Max is a name too.
STATISTIC = re.compile(r"(?:median|m(?:in|ax)(?:imum)?|count|avg|sd|std\.? ?(?:dev)?)\.?:?", re.I)
FOOTNOTE = re.compile(r"(?:sources?|notes?|quelle|stand|exported|generated)\s*:|©|[*#]+ ", re.I)


def find_footer(rows: Texts, lines: list[int], earlier_sums: Callable[[], Floats] | None) -> int:
    """The index at which the footer starts among a table's last rows, none of them empty.

    `earlier_sums` reads the rows before these again, if there are any, for their `column_sums`.
    """
    labels = kinds(rows)
    usual = column_kinds(labels)
    typed = np.isin(usual, ["number", "date"])
    filled = labels != "blank"
    usual_count = np.median(filled.sum(axis=1))
    starts = filled.argmax(axis=1)
    texts = [row[start].strip()[:LONGEST_VALUE] for row, start in zip(rows, starts, strict=True)]
    summaries = [bool(TOTAL.fullmatch(text) or STATISTIC.fullmatch(text)) for text in texts]

    def is_footer(row: int) -> bool:
        label, cells, first, text = labels[row], filled[row], starts[row], texts[row]
        misplaced = label[first] == "text" and typed[first]
        in_summary = summaries[row] and sum(summaries[row - 1 : row + 2]) > 1
        if TOTAL.fullmatch(text) or in_summary or (summaries[row] and misplaced):
            # A label that also occurs further up is a category, as in male, female, total.
            return bool(misplaced or not (text in texts[:row] or is_step_among(text, texts[:row])))
        if FOOTNOTE.match(text):
            return not FOOTNOTE.match(texts[0])
        if not ((label == usual) & typed).any():
            sparse = cells.sum() == 1 < usual_count
            return bool(misplaced or (label[first] == "text" and sparse))
        set_apart = lines[row] > lines[row - 1] + 1
        if misplaced and set_apart:
            return True
        unlabelled = not cells[0] and filled[:row, 0].all()
        hinted = TOTAL_HINT.search(text) or summaries[row - 1]
        suspect = bool(misplaced or unlabelled or set_apart or hinted)
        return _is_sum(rows[: row + 1], (label == "number") & typed, suspect, earlier_sums)

    end = len(rows)
    while end > max(len(rows) - MAX_FOOTER_ROWS, 1) and is_footer(end - 1):
        end -= 1
    return end


def column_sums(rows: Texts) -> Floats:
    """Number styles x columns."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nansum(_values(rows), axis=1))


def _values(rows: Texts) -> Floats:
    cells = read_cells(rows.ravel())
    return cells.values[list(NUMBER_STYLES)][:, cells.codes.reshape(rows.shape)]


def _is_sum(
    rows: Texts,
    columns: NDArray[np.bool_],
    suspect: bool,
    earlier_sums: Callable[[], Floats] | None,
) -> bool:
    """Whether the last row adds up all the rows above it in `columns`."""
    if len(rows) < 3 or not columns.any():
        return False
    values = _values(rows[:, columns])
    above, last = np.nan_to_num(values[:, :-1]), values[:, -1]
    with np.errstate(all="ignore"):
        sums = above.sum(axis=1)
        if earlier_sums:
            # A second pass over the file is only worth it for a row that stands out.
            if not (suspect or (abs(last) > 2 * abs(above).max(axis=1)).any()):
                return False
            sums += earlier_sums()[:, columns]
        adds_up = np.isclose(sums, last, rtol=1e-4 if suspect else 1e-9, atol=0).all(axis=1)
        # Among small numbers of both signs, a sum is no larger than a record and proves nothing.
        exceeds = (abs(last) > abs(above).max(axis=1)).any(axis=1)
    convincing = exceeds & (np.count_nonzero(above, axis=(1, 2)) >= CONVINCING_TERMS)
    return bool((adds_up & last.any(axis=1) & (suspect | convincing)).any())
