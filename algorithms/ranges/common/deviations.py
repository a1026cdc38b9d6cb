"""How far a run of cells is from flat: the sum of |count - mean| over the run.

That is twice the shortfall of the cells below the mean. A Fenwick tree over the counts' ranks holds
the number and the sum of those cells, so each run costs a logarithm.
"""

import numpy as np

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.algorithms.prepared import prepared
from dpcomp.privacy.noise import Floats, Ints


@prepared
def window_deviations(x: Floats) -> Floats:
    """Entry [k, i] is for the 2^k cells that end with cell i, or for as many as there are."""
    deviations = np.zeros((len(x).bit_length(), len(x)))
    values, ranks = _ranked(x)
    # A single cell is flat, so the first row stays zero.
    for power in range(1, len(deviations)):
        _slide_window(values, ranks, 2**power, np.array([0, len(x)]), 1, deviations[power])
    return deviations


def growing_deviations(x: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """For each cell: from its run's start through the cell, and from the cell to its run's end."""
    values, ranks = _ranked(x)
    forward, backward = np.zeros((2, len(x)))
    _slide_window(values, ranks, len(x), edges, 1, forward)
    _slide_window(values, ranks, len(x), edges[::-1] - 1, -1, backward)
    return forward, backward


@prepared
def _ranked(x: Floats) -> tuple[Floats, Ints]:
    values, ranks = np.unique(x, return_inverse=True)
    return values, ranks


@kernel
def _slide_window(
    values: Floats, ranks: Ints, width: int, edges: Ints, step: int, deviations: Floats
) -> None:
    """Walk through each run, and note the deviation of the last `width` cells, or of all so far."""
    tree = np.zeros(2 * len(values) + 2)
    for run in range(len(edges) - 1):
        first, stop = edges[run], edges[run + 1]
        cells, total = 0, 0.0
        for cell in range(first, stop, step):
            total += _add(tree, values, ranks[cell], 1.0)
            if cells == width:
                total += _add(tree, values, ranks[cell - step * width], -1.0)
            else:
                cells += 1
            deviations[cell] = 2 * _shortfall(tree, values, total / cells)
        for cell in range(stop - step * cells, stop, step):
            _clear(tree, ranks[cell])


@subroutine
def _add(tree: Floats, values: Floats, rank: int, sign: float) -> float:
    """Node i keeps its number of cells at 2i, and their sum beside it."""
    value: float = sign * values[rank]
    node = rank + 1
    while node <= len(values):
        tree[2 * node] += sign
        tree[2 * node + 1] += value
        node += node & -node
    return value


@subroutine
def _clear(tree: Floats, rank: int) -> None:
    node = rank + 1
    while 2 * node < len(tree) and tree[2 * node]:
        tree[2 * node] = tree[2 * node + 1] = 0.0
        node += node & -node


@subroutine
def _shortfall(tree: Floats, values: Floats, mean: float) -> float:
    """The binary search for the mean's rank passes just the nodes that lie below it."""
    step = 1
    while 2 * step <= len(values):
        step *= 2
    node, shortfall = 0, 0.0
    while step:
        if node + step <= len(values) and values[node + step - 1] < mean:
            node += step
            shortfall += tree[2 * node] * mean - tree[2 * node + 1]
        step //= 2
    return shortfall
