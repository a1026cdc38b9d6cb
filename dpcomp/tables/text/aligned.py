"""Text whose columns are set apart by spaces, and may be told only by their positions."""

import bisect
import re
from collections.abc import Sequence

import numpy as np

from dpcomp.tables.cells import kinds

WORD = re.compile(r'"[^"\n]*"(?!\S)|\S+')


def with_spaces(text: str) -> str:
    """Tabs and the bars of a drawn table are spacing too."""
    return re.sub(r"(?<!\S)\|(?!\S)", " ", text).expandtabs() if {*"\t|"} & {*text} else text


def count_numbers(line: str) -> int:
    return int((kinds(np.array(WORD.findall(line), dtype=object)) == "number").sum())


def find_cuts(lines: Sequence[str]) -> tuple[int, ...]:
    """The positions between columns, if the rows are aligned and counting words would not do."""
    lines = [line.rstrip() for line in lines if line.strip()]
    if not any("  " in line for line in lines):
        return ()
    numbers = np.array([count_numbers(line) for line in lines])
    is_row = (2 * numbers >= np.median(numbers)) & (numbers > 0)
    is_padded = np.array(["  " in line.strip() for line in lines])
    is_row &= is_padded | (is_padded.mean() < 0.5)
    body = [line for line, keep in zip(lines, is_row, strict=True) if keep]
    top = max(int(is_row.argmax()) - 1, 0)
    header = [line for line in lines[top : top + 1] if "  " in line]
    if len({len(WORD.findall(line)) for line in [*header, *body]}) < 2:
        return ()
    if not body:
        return ()
    used = np.zeros(max(map(len, body)) + 1, int)
    for word in (word for line in body for word in WORD.finditer(line)):
        used[word.start() : word.end()] = 1
    edges = np.flatnonzero(np.diff(used, prepend=0)).tolist()
    return tuple(
        (end + start) // 2 if start - end < 4 else start - 2
        for end, start in zip(edges[1::2], edges[2::2], strict=False)
        # One space between letters lies within a name.
        if start - end > 1 or not _joins_words(body, header, end)
    )


def _joins_words(lines: Sequence[str], header: Sequence[str], place: int) -> bool:
    pairs = [
        line[place - 1 : place + 2 : 2] for line in lines if line[place + 1 : place + 2].strip()
    ]
    is_unnamed = any(not line[place + 1 : place + 4].strip() for line in header)
    return (is_unnamed or len(pairs) < len(lines)) and all(pair.isalpha() for pair in pairs)


def by_position(line: str, cuts: Sequence[int]) -> str:
    """The line with each column's words in quotes. A sentence stays whole."""
    cells = [""] * (len(cuts) + 1)
    for word in WORD.finditer(line):
        column = bisect.bisect(cuts, (word.start() + word.end() - 1) / 2)
        # Two spaces, so that two numbers which meet in a cell never read as thousands.
        gap = "  " if cells[column][-1:].isdigit() else " "
        cells[column] += gap * bool(cells[column]) + word[0].strip('"')
    words = [word.strip('"') for word in WORD.findall(line)]
    if words and "  " not in line.strip() and 2 * count_numbers(line) < len(words):
        is_indented = line.startswith("  ") and len(words) == len(cells) - 1
        cells = words if len(words) == len(cells) else cells if is_indented else [line.strip()]
    return " ".join('"' + cell.replace('"', '""') + '"' for cell in cells) if any(cells) else ""
