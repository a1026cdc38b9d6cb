"""Finding the character that separates fields."""

import re
from collections.abc import Sequence

import clevercsv
import numpy as np

from dpcomp.tables.cells import kinds

SEPARATORS = "\t;|,"
DECLARATION = re.compile(r'"?sep=([\t -~])"?[\t;|, ]*\n', re.I)
QUOTED = re.compile(r'"[^"]*"')
SAMPLE_LINES = 60
SAMPLE_LINE_LENGTH = 2_000


def find_separator(lines: Sequence[str]) -> str | None:
    """The separator of the table that starts in `lines`, or None if it has a single column."""
    if declared := DECLARATION.fullmatch(lines[0]):
        return declared[1] if declared[1] != '"' else None
    # What is quoted says nothing about the separator, and titles and notes say little.
    bare = [line for line in QUOTED.sub("x", "".join(lines)).split("\n") if line.strip()]
    own = [line for line in bare if re.search(r"\d", line)] or bare
    candidates = [mark for mark in SEPARATORS if 2 * sum(mark in line for line in own) >= len(own)]
    if not candidates:
        # A few rows may be all that is split; commas alone may be decimal commas.
        candidates = [mark for mark in SEPARATORS if any(mark in line for line in bare)]
    if not candidates or (candidates == [","] and _is_one_number_a_line(bare)):
        return None
    if len(candidates) == 1:
        return candidates[0]
    split = [line[:SAMPLE_LINE_LENGTH] for line in bare if any(m in line for m in candidates)]
    # A comma between digits may belong to the number, so it must not count as a separator.
    sample = re.sub(r"(?<=\d),(?=\d)", ".", "\n".join(split[:SAMPLE_LINES]))
    header = next((line for line in split if not re.search(r"\d", line)), None)
    if header and [mark for mark in candidates if mark in header] == [","]:
        sample = "\n".join(split[:SAMPLE_LINES])
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return str(dialect.delimiter) if dialect and dialect.delimiter else candidates[0]


def _is_one_number_a_line(lines: Sequence[str]) -> bool:
    """Whether lines such as 1,5 are single numbers: so if the header or a row has no comma."""
    labels = kinds(np.array(lines, dtype=object))
    numbers = np.flatnonzero(labels == "number")
    if not len(numbers):
        return False
    first, last = numbers[0], numbers[-1]
    if first and "," in lines[first - 1]:
        return False
    body = zip(lines[first : last + 1], labels[first : last + 1], strict=True)
    commas = [("," in line, label == "number") for line, label in body]
    return (True, False) not in commas and (first > 0 or (False, True) in commas)
