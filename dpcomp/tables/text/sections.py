"""Rows amid the data that are not records: the header again, or that of a second table."""

import numpy as np
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import Texts, kinds, quote
from dpcomp.tables.names import distinct_names
from dpcomp.tables.text.header import STAND_IN

Indices = NDArray[np.intp]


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
