"""The tables on which a release is scored."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from dpcomp.algorithms.marginals.common.table import Workload, cells_of, subsets_of
from dpcomp.errors import InputError

WAYS, MAX_WAYS = 2, 12
MAX_TABLES, MAX_CELLS = 10_000, 2**25


def tables_text(given: Any) -> str:
    """In Python they may be a list, and each of them a list of columns."""
    if not isinstance(given, list | tuple):
        return str(given)
    return ",".join("*".join(map(str, x)) if isinstance(x, list | tuple) else str(x) for x in given)


def named_tables(text: str, find: Callable[[str], str]) -> list[list[str]]:
    """`find` gives a column's name as the table spells it."""
    parts = [part for part in re.split("[,;]", text) if part.strip()]
    tables = [[find(name.strip()) for name in re.split("[*×]", part)] for part in parts]
    if not 1 <= len(tables) <= MAX_TABLES:
        raise InputError(f"Name from 1 to {MAX_TABLES:,} tables, as in age*sex, sex*region.")
    for part, names in zip(parts, tables, strict=True):
        if len({*names}) < len(names) or len(names) > MAX_WAYS:
            raise InputError(f"Give “{part.strip()}” up to {MAX_WAYS} columns, each of them once.")
    return tables


def with_subtotals(tables: Sequence[Sequence[str]], names: Sequence[str]) -> Workload:
    """Down to the total."""
    parts = set[tuple[int, ...]]()
    for table in tables:
        parts.update(subsets_of(tuple(sorted(map(names.index, table)))))
        _check_count(len(parts))
    return tuple(sorted(parts, key=lambda part: (-len(part), part)))


def every_table(columns: int, ways: int) -> Workload:
    if ways > columns:
        raise InputError(f"There are only {columns} columns. Choose tables of at most so many.")
    _check_count(math.comb(columns, ways))
    return tuple(itertools.combinations(range(columns), ways))


def check_cells(sizes: Sequence[int], workload: Workload) -> None:
    if (cells := sum(cells_of(sizes, columns) for columns in workload)) > MAX_CELLS:
        raise InputError(
            f"These tables have {cells:,} cells in all, and the limit is {MAX_CELLS:,}. Choose "
            "smaller tables, fewer columns or fewer bins."
        )


def _check_count(tables: int) -> None:
    if tables > MAX_TABLES:
        raise InputError(
            f"That makes over {MAX_TABLES:,} tables. Choose fewer columns, or name the tables."
        )
