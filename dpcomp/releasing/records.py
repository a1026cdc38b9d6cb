"""Rows of text become codes, by the schema and by fixed rules. Each cell is read alone."""

import functools
import math
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms.marginals.common.table import MAX_VALUES
from dpcomp.errors import InputError
from dpcomp.privacy.noise import Ints
from dpcomp.releasing.columns import Column
from dpcomp.releasing.lines import open_lines
from dpcomp.tables.cells import MISSING, fold, quote, read_date, read_number
from dpcomp.tables.histogram import Axis
from dpcomp.tables.people import person_key
from dpcomp.tables.reading import Reading
from dpcomp.tables.schema import NO_VALUE, OTHER, category_key
from dpcomp.wording import counted

_LEFT_OUT = -1
_Coded = tuple[int, str]
"""A cell's code, and anything that its owner should know of it."""


@dataclass(frozen=True)
class Records:
    """All of it is sensitive."""

    codes: Ints
    """Columns × rows."""
    count: str
    doubts: list[str]


def read_records(
    source: Any, axes: Sequence[Column], person: str | None, cap: int, reading: Reading
) -> Records:
    codes, owners, people = array("i"), array("q"), dict[str, int]()
    doubts, examples = Counter[str](), dict[str, str]()
    with open_lines(source, [axis.name for axis in axes], person, reading) as lines:
        coders = [_coder(axis, reading, lines.separator) for axis in axes]
        name_of = functools.lru_cache(2**16)(functools.partial(_name_of, reading))
        for cells in lines.rows:
            row = []
            for coder, cell in zip(coders, cells, strict=False):
                code, doubt = coder(cell)
                row.append(code)
                if doubt:
                    doubts[doubt] += 1
                    examples.setdefault(doubt, f", such as {quote(cell)}" * bool(cell.strip()))
            if person and not (name := name_of(cells[-1])):
                doubts[f"left out, as {person} names nobody"] += 1
            elif _LEFT_OUT not in row:
                codes.extend(row)
                if person:
                    owners.append(people.setdefault(name, len(people)))
            if len(codes) > MAX_VALUES:
                raise InputError(f"These columns hold over {MAX_VALUES:,} values. Choose fewer.")
    table = np.array(codes, np.int64).reshape(-1, len(axes))
    count = f"{counted(len(table), 'row')} can be counted."
    if person:
        kept = _capped(np.array(owners, np.int64), cap)
        whose, lost = counted(len(people), "person"), len(table) - len(kept)
        table, count = table[kept], f"{count} They are of {whose}, and the cap drops {lost:,}."
    said = [
        f"{counted(n, 'row')} {x}{examples.get(x, '')}." for x, n in (lines.doubts + doubts).items()
    ]
    return Records(table.T, count, said)


def _capped(owners: Ints, cap: int) -> Ints:
    """At most `cap` rows of each person, chosen uniformly with the system's randomness."""
    order = np.lexsort((np.random.default_rng().random(len(owners)), owners))
    place_among_own = np.arange(len(order)) - owners[order].searchsorted(owners[order])
    return order[place_among_own < cap]


def _name_of(reading: Reading, cell: str) -> str:
    return "" if _is_missing(cell, reading) else person_key(fold(cell))


def _is_missing(cell: str, reading: Reading) -> bool:
    return bool(MISSING.fullmatch(fold(cell))) or _is_marked_missing(cell, reading)


def _is_marked_missing(cell: str, reading: Reading) -> bool:
    return bool(reading.missing) and category_key(cell) in map(category_key, reading.missing)


def _coder(column: Column, reading: Reading, separator: str) -> Callable[[str], _Coded]:
    axis = column.axis
    code = _by_category(axis, reading) if axis.labels else _by_bin(column, reading, separator)
    return functools.lru_cache(2**16)(code)


def _by_category(axis: Axis, reading: Reading) -> Callable[[str], _Coded]:
    places = {category_key(label): place for place, label in enumerate(axis.labels)}
    other = places.get(OTHER, _LEFT_OUT)
    fate = "left out" if other == _LEFT_OUT else f"counted as “{OTHER}”"

    def code(cell: str) -> _Coded:
        if (key := category_key(cell)) in places and not _is_marked_missing(cell, reading):
            return places[key], ""
        if not _is_missing(cell, reading):
            return other, f"{fate}, as {axis.name} has a category that the schema does not list"
        if NO_VALUE in places:
            return places[NO_VALUE], ""
        return other, f"{fate}, as {axis.name} has no value"

    return code


def _by_bin(column: Column, reading: Reading, separator: str) -> Callable[[str], _Coded]:
    axis, edges = column.axis, column.axis.edges
    if axis.unit:
        edges = edges.astype(np.int64).astype(f"datetime64[{axis.unit}]").astype("datetime64[s]")
    first, *cuts, end = edges.astype(float).tolist()
    takes_second = reading.dates == "month-first" if axis.unit else reading.decimal == "comma"
    is_settled = reading.dates if axis.unit else reading.decimal or separator != ";"

    def code(cell: str) -> _Coded:
        if _is_missing(cell, reading):
            doubt = f'left out, as {axis.name} has no value and its schema lacks "missing": true'
            return (axis.cells, "") if column.takes_missing else (_LEFT_OUT, doubt)
        year_first = reading.dates == "year-first"
        both = read_date(cell, year_first=year_first) if axis.unit else read_number(cell)
        values = [x for x in (both[::-1] if takes_second else both) if not math.isnan(x)]
        if not values:
            return _LEFT_OUT, f"left out, as {axis.name} is no {'date' if axis.unit else 'number'}"
        if values[0] != values[-1] and not is_settled:
            option = "--dates" if axis.unit else "--decimal"
            return _LEFT_OUT, f"left out, as {axis.name} reads in two ways without {option}"
        is_inside = first <= values[0] < end or (values[0] == end and not axis.step)
        clamped = f"moved to the nearest bin, as {axis.name} is out of bounds"
        return bisect_right(cuts, values[0]), "" if is_inside else clamped

    return code
