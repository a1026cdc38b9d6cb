"""Finding the character that separates fields."""

import re
from collections.abc import Sequence

import clevercsv
import numpy as np

from dpcomp.errors import InputError
from dpcomp.tables.cells import kinds, quote
from dpcomp.tables.text.aligned import count_numbers, find_cuts, with_spaces
from dpcomp.tables.text.header import UNIT_NAME

SEPARATORS = "\t;|,"
DECLARATION = re.compile(r'"?sep=([\t -~])"?[\t;|, ]*\n', re.I)
QUOTED = re.compile(r'"[^"]*"')
# As R writes a table: quoted names, and below them a quoted row name before the values.
_QUOTED_WORDS = re.compile(r'"[^"\n]*"(?: "[^"\n]*")*\n"[^"\n]*" [^\s\t;|,]')
LOOSE_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
SAMPLE_LINES = 60
SAMPLE_LINE_LENGTH = 2_000


def find_separator(lines: Sequence[str]) -> str | None:
    """The separator of the table that starts in `lines`, or None if it has a single column."""
    if declared := DECLARATION.fullmatch(lines[0]):
        return declared[1] if declared[1] != '"' else None
    if _QUOTED_WORDS.match("".join(lines[:2])):
        return " "
    # What is quoted says nothing about the separator, and titles and notes say little.
    bare = [line for line in QUOTED.sub("x", "".join(lines)).split("\n") if line.strip()]
    own = [line for line in bare if re.search(r"\d", line)] or bare
    candidates = [mark for mark in SEPARATORS if 2 * sum(mark in line for line in own) >= len(own)]
    only_decimal_commas = candidates == [","] and not any(LOOSE_COMMA.search(line) for line in bare)
    if (not candidates or (only_decimal_commas and "," not in bare[0])) and _is_spaced(bare):
        return " "
    is_drawn = {*candidates} - {","} in ({"\t"}, {"|"}) and not any(map(LOOSE_COMMA.search, own))
    if is_drawn and _has_spaced_numbers(bare):
        return " "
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
    if dialect and dialect.delimiter:
        return str(dialect.delimiter)
    # A separator gives the last rows one number of columns.
    last = [line.rstrip(SEPARATORS) for line in sample.split("\n")[-9:]]
    even = [m for m in candidates if m in last[0] and len({line.count(m) for line in last}) == 1]
    if even == ["\t", ","] and all(line.count(",") == line.count(", ") for line in last):
        return "\t"  # The commas are those of names, as in "Lee, Ann".
    if len(even) == 1 or not any(mark in line for line in last for mark in candidates):
        return (even or candidates)[0]  # In a single column, all of them only pad the lines.
    raise InputError(
        f"The file does not show whether {' or '.join(map(repr, candidates))} separates its "
        "columns. Choose the separator.",
        "separator",
    )


def _has_spaced_numbers(lines: Sequence[str]) -> bool:
    """Whether tabs or bars would leave several numbers in one cell of most lines."""

    def is_several(cell: str) -> bool:
        numbers = count_numbers(cell)
        is_spaced = numbers > (1 if "  " in cell.strip() else 2) and 2 * numbers > len(cell.split())
        return is_spaced and kinds(np.array([cell], dtype=object))[0] == "text"

    cells = [re.split(r"[\t|]", line[:SAMPLE_LINE_LENGTH]) for line in lines[:SAMPLE_LINES]]
    named = len(cells[0]) > 1 and not any(
        count_numbers(cell) or "  " in cell.strip() for cell in cells[0]
    )
    return not named and 2 * sum(any(map(is_several, row)) for row in cells) > len(cells)


def _is_one_number_a_line(lines: Sequence[str]) -> bool:
    """Whether lines such as 1,5 are single numbers: so if the header or a row has no comma."""
    labels = kinds(np.array(lines, dtype=object))
    numbers = np.flatnonzero(labels == "number")
    if not len(numbers):
        return False
    first, last = numbers[0], numbers[-1]
    body = zip(lines[first : last + 1], labels[first : last + 1], strict=True)
    commas = [("," in line, label == "number") for line, label in body]
    if (True, False) in commas:
        return False
    some_whole = (False, True) in commas
    if first and "," in lines[first - 1]:
        # The comma of a name such as "Weight, kg" has a space after it, unlike those below.
        _, spaced, rest = lines[first - 1].partition(", ")
        has_decimals = (True, True) in commas
        if spaced and has_decimals and (some_whole or UNIT_NAME.fullmatch(rest.strip())):
            raise _one_or_two(lines[first + commas.index((True, True))])
        return False
    if first or some_whole:
        return True
    if padded := next((line for line in lines if re.fullmatch(r"-?\d+,0\d+", line)), None):
        raise _one_or_two(padded)
    return False


def _is_spaced(lines: Sequence[str]) -> bool:
    """Whether most lines hold several numbers, with as many words in each as in the header."""
    lines = [with_spaces(line) for line in lines[:SAMPLE_LINES]]
    if 2 * sum("  " in line.strip() for line in lines) > len(lines) and find_cuts(lines):
        return True
    words = [[word for word in line[:SAMPLE_LINE_LENGTH].split(" ") if word] for line in lines]
    labels = [kinds(np.array(row, dtype=object)) for row in words]
    body = [
        row
        for row, label in enumerate(labels)
        if (label == "number").sum() > ("  " not in lines[row].strip())
    ]
    if not body or 2 * len(body) < len(lines):
        return False
    first = body[0]
    cut_short = len(lines[first]) > SAMPLE_LINE_LENGTH
    if first and not cut_short and len(words[first - 1]) != len(words[first]):
        return all("  " in lines[row].strip() for row in body)
    whole = kinds(np.array([lines[row] for row in body], dtype=object))
    if (whole == "number").all() and {len(row) for row in words[first:]} == {len(words[first])}:
        raise _one_or_two(lines[first])
    return bool((whole == "text").any())


def _one_or_two(line: str) -> InputError:
    return InputError(
        f"The file does not show whether {quote(line)} is one number or several columns. Choose "
        "the separator: none, if it is one number.",
        "separator",
    )
