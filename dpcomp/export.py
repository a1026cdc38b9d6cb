"""Rows as CSV and figures as text, the same on the site and on the command line."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(_cell, row) for row in rows[:1])
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple):
        value = "; ".join(value)
    # A spreadsheet would run such text as a formula.
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def npy_bytes(counts: NDArray[np.int64]) -> bytes:
    stored = io.BytesIO()
    np.save(stored, counts, allow_pickle=False)
    return stored.getvalue()


def remarks_on(row: Mapping[str, Any]) -> str:
    remarks = [
        row["competitive"] and "competitive",
        row["public"] and f"takes the {row['public']} as public",
        row["unranked"] and f"not ranked: {row['unranked']}",
    ]
    return "; ".join(filter(None, remarks))


def score_texts(row: Mapping[str, Any], score: str) -> list[str]:
    """Epsilon, the score's mean, margin and 95th percentile, and the number of trials."""
    figures = (figure_text(row[f"{score}_{figure}"]) for figure in ("mean", "margin", "p95"))
    return [f"{row['epsilon']:g}" if row["epsilon"] else "–", *figures, f"{row['trials']:,}"]


def figure_text(value: float | None) -> str:
    """Three significant digits, and whole numbers in full."""
    if value is None:
        return "–"
    if 100 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:#.3g}".removesuffix(".") if value else "0"


def share_text(value: float | None) -> str:
    """An accuracy, an error rate or another figure that is at most 1."""
    return "–" if value is None else f"{value:z.3f}"
