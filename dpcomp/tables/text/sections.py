"""Rows amid the data that are not records: totals, and the header of a second table."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import LONGEST_VALUE, Texts, kinds, quote
from dpcomp.tables.names import distinct_names
from dpcomp.tables.text.footer import TOTAL
from dpcomp.tables.text.header import STAND_IN

SUBTOTAL = re.compile(r"sub-?total|zwischensumme", re.I)
_OF_GROUP = re.compile(r".+ (?:total|ergebnis)", re.I)
_PLAIN_TOTAL = re.compile(r"(?:grand |sub)?total", re.I)
_LABEL_COLUMNS = 4

Indices = NDArray[np.intp]


def find_totals(rows: Texts) -> tuple[Indices, Indices]:
    """The rows labelled as totals, which may be a category like any other, and as subtotals."""
    of_group = _matching(rows[:, 0], _OF_GROUP.fullmatch)
    # A spreadsheet's subtotal, such as "North Total", leaves the other labels empty.
    subtotals = _matching(rows[:, 0], SUBTOTAL.match) | (of_group & (rows == "").any(axis=1))
    totals = of_group | _matching(rows[:, 0], TOTAL.fullmatch)
    for labels in rows.T[1:_LABEL_COLUMNS]:
        totals |= _matching(labels, _PLAIN_TOTAL.fullmatch)
    return np.flatnonzero(totals & ~subtotals), np.flatnonzero(subtotals)


def _matching(cells: Texts, fits: Callable[[str], object]) -> NDArray[np.bool_]:
    codes, texts = pd.factorize(cells)
    words = (
        code for code, text in enumerate(texts) if not text[-1:].isdigit() or text[:1].isalpha()
    )
    return np.isin(codes, [code for code in words if fits(texts[code][:LONGEST_VALUE].strip())])


def find_headers(rows: Texts, lines: Indices, names: tuple[str, ...]) -> Indices:
    """The rows that repeat the header, as in joined files. Another order of columns is refused."""
    found, known = [], set(names)
    for row in np.flatnonzero([cell in known for cell in rows[:, 0]]):
        if (again := distinct_names(rows[row])) == names:
            found.append(row)
        elif set(again) == known:
            raise InputError(
                f"Line {lines[row]} repeats the header with the columns in another order. Put them "
                "in one order, or give the last data line.",
                "last_data_line",
            )
    return np.array(found, np.intp)


def check_one_table(rows: Texts, lines: Indices, gaps: Indices, names: tuple[str, ...]) -> None:
    """Refuse new column names over numbers, in a row of `gaps` or below a title there.

    `gaps` are the rows that follow an empty line.
    """
    starts = np.union1d(gaps, gaps + 1)
    starts = starts[starts + 1 < len(rows)]
    labels, below = kinds(rows[starts]), kinds(rows[starts + 1])
    words = labels == "text"
    only_words = (words | ((labels == "blank") & (below == "blank"))).all(axis=1)
    heads_numbers = (words & (below == "number")).any(axis=1)
    for row in starts[only_words & heads_numbers & (words.sum(axis=1) > 1)]:
        is_record = any(STAND_IN.fullmatch(cell.strip()) for cell in rows[row])
        if not is_record and distinct_names(rows[row]) != names:
            raise InputError(
                f"Line {lines[row]} seems to start a second table: {quote(' '.join(rows[row]))}. "
                "Keep one table in each file, or give the last data line.",
                "last_data_line",
            )
