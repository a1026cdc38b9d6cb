"""Rows as CSV and figures as text, the same on the site and on the command line."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBERS = (int, float)
_LINES_AT_ONCE = 1000


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    return "".join(csv_pieces(itertools.chain(rows[:1], (row.values() for row in rows))))


def csv_pieces(lines: Iterable[Iterable[Any]]) -> Iterator[str]:
    """The text, a thousand lines at a time."""
    cells = ([x if type(x) in _NUMBERS else _cell(x) for x in line] for line in lines)
    while True:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(itertools.islice(cells, _LINES_AT_ONCE))
        if not text.tell():
            return
        yield text.getvalue()


def slices(length: int) -> Iterator[slice]:
    """For turning long arrays into lines, whose Python objects take ten times the memory."""
    return (slice(start, start + _LINES_AT_ONCE) for start in range(0, length, _LINES_AT_ONCE))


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


def entry_name(row: Mapping[str, Any]) -> str:
    """A row's algorithm, with any post-processing."""
    method = row.get("post") or "none"
    return str(row["algorithm"]) + f" + {method}" * (method != "none")


def remarks_on(row: Mapping[str, Any]) -> str:
    remarks = [
        row["standing"] != "worse" and (row["standing"] or (row["competitive"] and "competitive")),
        row["public"] and f"takes the {row['public']} as public",
        row.get("remark"),
        row["unranked"] and f"not ranked: {row['unranked']}",
    ]
    return "; ".join(filter(None, remarks))


def score_texts(row: Mapping[str, Any], score: str, *, is_rho: bool = False) -> list[str]:
    """Epsilon or ρ, the score's mean, margin and 95th percentile, and the number of trials."""
    figures = (figure_text(row[f"{score}_{figure}"]) for figure in ("mean", "margin", "p95"))
    level = row["privacy_rho" if is_rho else "epsilon"]
    return [f"{level:g}" if level else "–", *figures, f"{row['trials']:,}"]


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
