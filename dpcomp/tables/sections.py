"""Rows amid the data that are not records: totals, and the header of a second table."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import Texts, kinds, quote
from dpcomp.tables.footer import TOTAL
from dpcomp.tables.header import STAND_IN, distinct_names

SUBTOTAL = re.compile(r"sub-?total|zwischensumme", re.I)

Indices = NDArray[np.intp]


def find_totals(labels: Texts) -> tuple[Indices, Indices]:
    """The rows labelled as totals, which may be a category like any other, and as subtotals."""
    codes, texts = pd.factorize(labels)
    words = {code: text.strip() for code, text in enumerate(texts) if text[:1].isalpha()}
    subtotals = {code for code, word in words.items() if SUBTOTAL.match(word)}
    totals = {code for code, word in words.items() if TOTAL.fullmatch(word)} - subtotals
    return (
        np.flatnonzero(np.isin(codes, list(totals))),
        np.flatnonzero(np.isin(codes, list(subtotals))),
    )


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
