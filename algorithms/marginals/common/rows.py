"""Synthetic rows, made column by column with as little sampling noise as rounding allows."""

import numpy as np

from dpcomp.algorithms.marginals.common.table import MAX_VALUES, CodedTable, Columns
from dpcomp.privacy.noise import Floats


def blank_rows(sizes: tuple[int, ...], total: float) -> CodedTable:
    """`total` is noisy, and at a tiny budget can be huge."""
    rows = int(min(max(total, 1), MAX_VALUES // len(sizes)))
    return CodedTable(sizes, np.zeros((len(sizes), rows), np.uint16))


def fill_column(
    rows: CodedTable, column: int, columns: Columns, table: Floats, coins: np.random.Generator
) -> None:
    """From a `table` of `columns`, of which all the others are filled already.

    Rows that agree in those get each value as often as expected, rounded up or down at random.
    """
    given, values = tuple(each for each in columns if each != column), rows.sizes[column]
    weights = np.moveaxis(table, columns.index(column), -1).reshape(-1, values)
    groups = rows.cell_of_rows(given).astype(np.min_scalar_type(len(weights)))
    members = np.bincount(groups)
    members, weights = members[members > 0, np.newaxis], weights[members.nonzero()[0]]
    passed = np.where(weights.any(axis=1, keepdims=True), weights, 1).cumsum(axis=1)
    ends = np.floor(passed / passed[:, -1:] * members + coins.random(members.shape))
    counts = np.diff(np.minimum(ends, members).astype(np.int64), prepend=0)
    # Without the shuffle, unrelated columns would rise together.
    shuffled = coins.permutation(len(rows))
    in_groups = shuffled[groups[shuffled].argsort(kind="stable")]
    rows.codes[column, in_groups] = np.tile(np.arange(values), len(counts)).repeat(counts.ravel())
