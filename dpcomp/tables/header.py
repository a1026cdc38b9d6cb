"""Finding the header and the first data row among the rows at the top of a file."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from dpcomp.tables.cells import Texts, kinds

YEAR = re.compile(r"(?:19|20)\d\d")
# Export details: a comment, or a label with its value in the next cell.
DETAIL = re.compile(r"#.*|.*:", re.S)
UNIT_NAME = re.compile(r"[(\[].*[)\]]|in .*|\W*|°.|[kcm]?[gm]|m?s|years?|EUR|USD")


def column_kinds(labels: NDArray[np.str_]) -> NDArray[np.str_]:
    """Each column's usual kind, judged by the rows that hold a number or a date."""
    body = labels[np.isin(labels, ["number", "date"]).any(axis=1)]
    names = np.array(["blank", "number", "date", "text"])
    votes = np.array([(body == name).sum(axis=0) for name in names])
    votes[0] = 0
    return names[votes.argmax(axis=0)]  # type: ignore[no-any-return]


def find_header(rows: Texts) -> tuple[int | None, int]:
    """The index of the header, if there is one, and of the first data row."""
    labels = kinds(rows)
    filled = labels != "blank"
    present = np.flatnonzero(filled.any(axis=1))
    # Titles are at the top, so the lower rows show best what the data looks like.
    lower = present[len(present) // 3 :]
    usual = column_kinds(labels[lower])
    if not np.isin(usual, ["number", "date"]).any():
        lower, usual = present, column_kinds(labels)
    typed = np.isin(usual, ["number", "date"])
    if not typed.any():
        counts = filled.sum(axis=1)
        header = int(np.argmax(counts >= np.median(counts[present])))
        return header, header + 1

    agrees = ((labels == usual) & typed).sum(axis=1)
    clashes = (np.isin(labels, ["number", "date", "text"]) & (labels != usual) & typed).sum(axis=1)
    body = lower[agrees[lower] > 0]
    used = 2 * filled[body].sum(axis=0) >= len(body)
    coverage = (filled & used).sum(axis=1)
    # A header may leave out one name, as for an index, but then it does not start the row.
    wide = (2 * coverage > used.sum()) | ((2 * coverage == used.sum()) & filled[:, 1:].any(axis=1))

    candidates: list[int] = []
    start = len(rows)
    for row in present.tolist():
        if _is_detail(rows, row, body):
            is_data = False
        elif _has_year_names(rows, row, body, typed):
            is_data = any(not agrees[above] and used.sum() > 2 for above in candidates[-1:]) and (
                bool(coverage[candidates[-1]] == used.sum())
            )
        elif candidates:
            recurs = (rows[row + 1 :, typed] == rows[row, typed]).any(axis=0).all()
            is_data = bool(agrees[row] or not clashes[row] or (recurs and used.sum() == 1))
        else:
            is_data = bool(
                not clashes[row]
                and (wide[row] or labels[row, typed].tolist().count("blank") < typed.sum())
                and not _precedes_header(row, filled, (agrees == 0) & (clashes == typed.sum()))
            )
        if is_data:
            start = row
            break
        if wide[row] and clashes[row] + agrees[row]:
            candidates.append(row)

    def merit(row: int) -> tuple[int, ...]:
        names = [name.strip() for name in rows[row, used] if name.strip()]
        return (
            len({name for name in names if not UNIT_NAME.fullmatch(name)}),
            not _is_detail(rows, row, body),
            bool(filled[row + 1 : row + 2].any()),
            not (filled[row] & ~filled[body].any(axis=0)).any(),
            # Only in a narrow table can a title fill as many cells as the header below it.
            row if used.sum() <= 2 else -row,
        )

    return max(candidates, key=merit, default=None), start


def distinct_names(cells: Iterable[str]) -> tuple[str, ...]:
    """Column names in which blanks are numbered and repeats get a suffix."""
    given = [" ".join(cell.split()) for cell in cells]
    names: list[str] = []
    for position, cell in enumerate(given, start=1):
        name = stem = cell or f"column{position}"
        copy = 1
        while name in names or (name != cell and name in given):
            copy += 1
            name = f"{stem}_{copy}"
        names.append(name)
    return tuple(names)


def _is_detail(rows: Texts, row: int, body: NDArray[np.intp]) -> bool:
    return bool(DETAIL.fullmatch(rows[row, 0].strip())) and not any(
        DETAIL.fullmatch(cell.strip()) for cell in rows[body[body != row], 0]
    )


def _has_year_names(
    rows: Texts, row: int, body: NDArray[np.intp], typed: NDArray[np.bool_]
) -> bool:
    """Whether the row's numbers are years that head columns of something else."""
    cells = [cell.strip() for cell in rows[row, typed]]
    if not all(map(YEAR.fullmatch, cells)):
        return False
    years = np.array(cells, dtype=int)
    steps = np.diff(years)
    regular = len(set(steps.tolist())) == 1 and 0 < abs(steps[0]) <= 10
    return bool(regular) and not all(YEAR.fullmatch(c.strip()) for c in rows[body[-1], typed])


def _precedes_header(row: int, filled: NDArray[np.bool_], names_only: NDArray[np.bool_]) -> bool:
    """Whether a row that reads like data, such as `Year,2020`, belongs to a title block."""
    counts = filled.sum(axis=1)
    return any(
        counts[below] > counts[row:below].max() or not counts[below - 1]
        for below in np.flatnonzero(names_only[: len(filled) // 2 + 1])[:1].tolist()
        if below > row
    )
