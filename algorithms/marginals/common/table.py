"""A table of codes, and what an algorithm releases of it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dpcomp.privacy.noise import Floats, Ints

Columns = tuple[int, ...]
"""The numbers of some columns, rising."""
Workload = tuple[Columns, ...]
Codes = NDArray[np.uint16]
MAX_VALUES = 50_000_000
"""Rows times columns, of a real table or a synthetic one."""


def cells_of(sizes: Sequence[int], columns: Columns) -> int:
    return math.prod(sizes[column] for column in columns)


def subsets_of(columns: Columns) -> Iterator[Columns]:
    """From the empty one to itself."""
    for count in range(len(columns) + 1):
        yield from itertools.combinations(columns, count)


def summed(table: Floats, columns: Columns, kept: Columns) -> Floats:
    """A marginal of `columns`, summed over those that are not `kept`."""
    axes = tuple(axis for axis, column in enumerate(columns) if column not in kept)
    return np.asarray(table.sum(axis=axes)) if axes else table


def widened(table: Floats, columns: Columns, wider: Columns) -> Floats:
    """With an axis of length one for each further column, so that it broadcasts."""
    return np.expand_dims(table, [axis for axis, each in enumerate(wider) if each not in columns])


@dataclass(frozen=True, eq=False)
class CodedTable:
    """`sizes` are public. The `codes` and their number are what privacy protects."""

    sizes: tuple[int, ...]
    codes: Codes
    """Columns × rows. Column i holds 0 to `sizes[i]` - 1."""

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    def cell_of_rows(self, columns: Columns) -> Ints:
        cells = np.zeros(len(self), np.int64)
        for column in columns:
            cells *= self.sizes[column]
            cells += self.codes[column]
        return cells

    def marginal(self, columns: Columns) -> Floats:
        shape = [self.sizes[column] for column in columns]
        counts = np.bincount(self.cell_of_rows(columns), minlength=math.prod(shape))
        return counts.astype(np.float64).reshape(shape)

    def take(self, rows: Ints) -> "CodedTable":
        return CodedTable(self.sizes, self.codes.take(rows, axis=1))


@dataclass(frozen=True, eq=False)
class Release:
    """Synthetic `rows`, or else the workload's `tables`."""

    rows: CodedTable | None = None
    tables: dict[Columns, Floats] | None = None
    measured: Workload = ()
    """The marginals that got noise, in the order of their choice."""

    def marginal(self, columns: Columns) -> Floats | None:
        """None if it cannot be had from the release."""
        if self.rows is not None:
            return self.rows.marginal(columns)
        assert self.tables is not None
        if columns in self.tables:
            return self.tables[columns]
        holding = [each for each in self.tables if {*columns} <= {*each}]
        if not holding:
            return None
        smallest = min(holding, key=lambda each: self.tables[each].size)  # type: ignore[index]
        return summed(self.tables[smallest], smallest, columns)
