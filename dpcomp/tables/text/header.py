"""Finding the header and the first data row among the rows at the top of a file."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.errors import InputError
from dpcomp.tables.cells import MISSING, Texts, kinds, quote, read_cells

YEAR = re.compile(r"(?:19|20)\d\d")
# Export details: a comment, or a label with its value in the next cell.
DETAIL = re.compile(r"#.*|.*:", re.S)
UNIT_NAME = re.compile(
    r"[(\[].*[)\]]|in .*|\W*|°.|\S{1,4}/\S{1,3}|[a-z]{1,3}[A-Z][a-z]?|[kcm]?[gm]|m?s|years?|EUR|USD"
)
# What people type where they have no exact number.
STAND_IN = re.compile(
    r"(?:about|approx\.?|ca\.|over|under|[<>~≈≤≥]=?) ?[-\d.,]+"
    rf"|(?!{YEAR.pattern} )-?\d[\d.,]* [a-z]{{1,3}}"
    r"|unknown|refused|tbd|no (?:data|answer)|not (?:available|applicable|known)",
    re.I,
)


def column_kinds(labels: NDArray[np.str_]) -> NDArray[np.str_]:
    """Each column's usual kind, judged by the rows that hold a number or a date."""
    body = labels[np.isin(labels, ["number", "date"]).any(axis=1)]
    names = np.array(["blank", "number", "date", "text"])
    votes = np.array([(body == name).sum(axis=0) for name in names])
    votes[0] = 0
    return names[votes.argmax(axis=0)]  # type: ignore[no-any-return]


def find_header(rows: Texts, *, strict: bool = False) -> tuple[int | None, int]:
    """The index of the header, if there is one, and of the first data row.

    If `strict`, two rows that would serve equally well are refused.
    """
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

    counts = filled.sum(axis=1)
    years = np.zeros(len(rows), bool)
    years[present[:50]] = [_has_year_names(rows, row, body, typed) for row in present[:50]]
    stands_in = np.array([any(STAND_IN.fullmatch(c.strip()) for c in r) for r in rows[:, typed]])
    # Below a gap, a row wider than those above it holds names, such as "<5" or "6 mo".
    stands_in[1:] &= (counts[:-1] > 0) | (counts[1:] <= np.maximum.accumulate(counts)[:-1])
    names_only = ((agrees == 0) & (clashes == typed.sum())) | years
    is_record = (clashes == 0) & (agrees > 0) & (counts >= min(used.sum(), 3)) & ~years

    def is_preamble(row: int) -> bool:
        """Whether this is a key with its value, and more such lines or names precede any record."""
        before = (names_only & ~stands_in)[row + 1 : row + int(is_record[row:].argmax())]
        return bool(labels[row, 0] == "text" and counts[row] > 1 and before.any())

    candidates: list[int] = []
    start = len(rows)
    for row in present.tolist():
        is_headed = used.sum() > 2 and any(
            not agrees[above] and coverage[above] == used.sum() for above in candidates[-1:]
        )
        if (
            is_detail(rows, row, body)
            or (row == 0 and _has_positions_as_names(rows, row, body))
            or (candidates and _has_no_units(rows[row]))
            or (not is_headed and is_preamble(row))
        ):
            is_data = False
        elif years[row]:
            is_data = is_headed and len({*rows[candidates[-1], used]}) == used.sum()
            is_data &= bool(filled[row - 1].any())
        elif candidates:
            recurs = (rows[row + 1 :, typed] == rows[row, typed]).any(axis=0).all()
            is_data = bool(
                agrees[row] >= (1 if is_headed else max(clashes[row], 1))
                or not clashes[row]
                or (recurs and used.sum() == 1)
                or stands_in[row]
                or _repeats_categories(rows, row, body, usual == "text")
            )
        else:
            is_data = bool(
                not clashes[row]
                and (wide[row] or labels[row, typed].tolist().count("blank") < typed.sum())
                and not _precedes_header(row, filled, names_only)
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
            not is_detail(rows, row, body),
            bool(filled[row + 1 : row + 2].any()),
            not (filled[row] & ~filled[body].any(axis=0)).any(),
            row * (used.sum() <= 2 or years[row]),
            # Names are terser than a title above them, or the questions below them.
            -len(" ".join(names).split()),
        )

    if not candidates:
        return None, start
    is_list = used.sum() == 2 and len(candidates) > 2
    header = candidates[-1] if is_list else max(candidates, key=merit)
    last = present[present < start][-1]
    is_pair = not years[last] and (labels[last, used] != "text").any()
    if is_list and filled[last, 0] and is_pair:
        return None, start  # Keys and their values lead straight to the data.
    rivals = [
        r for r in candidates if merit(r) == merit(header) and (rows[r] != rows[header]).any()
    ]
    if rivals and strict:
        raise InputError(
            f"The file does not show whether line {header + 1} or line {rivals[0] + 1} "
            f"({quote(' '.join(rows[rivals[0]]))}) names the columns. Choose the header line.",
            "header_line",
        )
    return header, start


def header_cells(rows: Texts, header: int, start: int) -> list[str]:
    """The names. Where neither of two rows names each column once, they do so together."""
    used = (rows[start:] != "").mean(axis=0) > 0.5
    for top in (top for top in (header - 1, header) if 0 <= top < start - 1):
        upper, lower = ([cell.strip() for cell in row] for row in rows[top : top + 2])
        whole = (len({*row[used]} - {""}) == used.sum() for row in rows[top : top + 2])
        if any(whole) or not any(upper[1:]) or not any(lower):
            continue
        names, group = [], ""
        for place, (above, below) in enumerate(zip(upper, lower, strict=True)):
            group = above or group
            is_alone = above and upper.count(above) == 1 and (upper[place + 1 :] or ["end"])[0]
            if not below or (is_alone and (top == header or lower.count(below) > 1)):
                names.append(above)
            else:
                names.append(f"{group} {below}" if lower.count(below) > 1 else below)
        return names
    return list(rows[header])


def is_detail(rows: Texts, row: int, body: NDArray[np.intp]) -> bool:
    def looks_so(cell: str) -> bool:
        # A spreadsheet's error, such as #N/A, starts like a comment.
        return bool(DETAIL.fullmatch(cell.strip())) and not MISSING.fullmatch(cell.strip())

    return looks_so(rows[row, 0]) and not any(map(looks_so, rows[body[body != row], 0]))


def _has_no_units(row: Texts) -> bool:
    """Whether the row is one of units, with a dash where a column has none."""
    return len(row) > 2 and {cell.strip() for cell in row} <= {"", "-", "–"}


def _repeats_categories(
    rows: Texts, row: int, body: NDArray[np.intp], text: NDArray[np.bool_]
) -> bool:
    """Whether every text column holds a value here that it also holds in records below."""
    cells = rows[row, text]
    recur = (rows[body[body > row]][:, text] == cells).any(axis=0) & (cells != "")
    return bool(text.any() and recur.all())


def _has_positions_as_names(rows: Texts, row: int, body: NDArray[np.intp]) -> bool:
    """Whether the row is 0, 1, 2 and so on, as pandas heads the columns of a bare array."""
    cells = [cell.strip() for cell in rows[row]]
    indexed = not cells[0]
    if len(cells) < 2 or cells[indexed:] != [str(n) for n in range(len(cells) - indexed)]:
        return False
    if indexed:
        return list(rows[row + 1 : row + 3, 0]) == ["0", "1"]
    return all("." in cell for cell in rows[body[body > row]].ravel().tolist() if cell)


def _has_year_names(
    rows: Texts, row: int, body: NDArray[np.intp], typed: NDArray[np.bool_]
) -> bool:
    """Whether the row's numbers are years that head columns of something else."""
    cells = [cell.strip() for cell in rows[row, typed] if re.match(r" *[-\d]", cell)]
    if not cells or not all(map(YEAR.fullmatch, cells)) or len(cells) == 1 < typed.sum():
        return False
    years = np.array(cells, dtype=int)
    if len(years) == 1:
        # One year could be a value, unless it follows a name and no value comes near it.
        below = read_cells(rows[body[body > row]][:, typed].ravel()).values
        near = (below > years[0] / 2) & (below < years[0] * 2)
        return bool(below.size and not near.any() and not typed[0] and rows[row, 0]) and (
            rows[row, 0] not in rows[row + 1 :, 0] and row == np.argmax((rows != "").all(axis=1))
        )
    steps = np.diff(pd.unique(years))
    under = rows[body[body > row]][:, [cell.strip() in cells for cell in rows[row]]]
    share = np.mean([bool(YEAR.fullmatch(cell.strip())) for cell in under.ravel()] or 1)
    is_even = len(set(steps.tolist())) == 1 and abs(steps[0]) <= 10
    return bool(
        len(steps) and abs(np.sign(steps).sum()) == len(steps) and share < 0.1 + 0.5 * is_even
    )


def _precedes_header(row: int, filled: NDArray[np.bool_], names_only: NDArray[np.bool_]) -> bool:
    """Whether a row that reads like data, such as `Year,2020`, belongs to a title block."""
    counts = filled.sum(axis=1)
    return any(
        counts[below] > counts[row:below].max() or not counts[below - 1]
        for below in np.flatnonzero(names_only[: len(filled) // 2 + 1])[:1].tolist()
        if below > row
    )
