"""Mirror descent on a junction tree's tables, which lie side by side in one array.

The tables always hold shares that agree with each other. A step multiplies the cliques by the
exponential of their gradients, and passes the change along the tree as ratios (Hugin propagation).
So no logarithm is ever taken. Places are unsigned, which spares a test for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.privacy.noise import Floats

Places = NDArray[np.uint64]
Starts = NDArray[np.uint32]
LINK_FACTS = 7
_WHOLE, _PART, _PART_CELLS, _FIRST_START, _RUNS, _LENGTH, _IS_KEPT = range(LINK_FACTS)
"""A link ties a table to a part of it, which sums it over some columns."""
_ROOT, _ROOT_END, _MEASURED, _CLIQUES_END, _MEASURED_END = range(5)

_HALVINGS, _GROWTH = 25, 1.3
_LEAST_SHARE, _LARGEST_EXPONENT = 1e-100, 40.0
# The loss is half a chi-square, so such a gain is nothing beside the noise.
_PATIENCE, _LEAST_GAIN = 50, 1e-4


@kernel
def descend(
    shares: Floats,
    scratch: Floats,
    potentials: Floats,
    targets: Floats,
    weights: Floats,
    edges: Places,
    subsets: Places,
    starts: Starts,
    ends: Places,
    iterations: int,
) -> int:
    """`shares` has two rows, the first with the start. Returns the row that has the result."""
    gradient, ratios, first, last = scratch[0], scratch[1], ends[_MEASURED], ends[_MEASURED_END]
    heaviest = 0.0
    for cell in range(first, last):
        heaviest = max(heaviest, weights[cell])
    now, step, loss, earlier_loss = 0, 0.0, np.inf, np.inf
    # The first turn takes no step, and only makes the tables agree.
    for turn in range(iterations + 1):
        old, new = shares[now], shares[1 - now]
        for halving in range(_HALVINGS + 1):
            if halving == _HALVINGS:
                return now
            for cell in range(ends[_CLIQUES_END]):
                new[cell] = max(old[cell] * _exp(-step * gradient[cell]), _LEAST_SHARE)
            _propagate(new, old, ratios, edges, starts, ends)
            for link in range(len(subsets)):
                _sum_into_part(new, subsets[link], starts)
            new_loss = promised = 0.0
            for cell in range(first, last):
                new_loss += weights[cell] * (new[cell] - targets[cell]) ** 2 / 2
                promised += weights[cell] * (old[cell] - targets[cell]) * (old[cell] - new[cell])
            if not turn or loss - new_loss >= max(promised / 2, 0.0):
                break
            step /= 2
        for cell in range(first):
            gradient[cell] = 0.0
        for cell in range(first, last):
            potentials[cell] -= step * weights[cell] * (old[cell] - targets[cell])
            gradient[cell] = weights[cell] * (new[cell] - targets[cell])
        for link in range(len(subsets) - 1, -1, -1):
            _spread_over_whole(gradient, gradient, subsets[link], starts, False)
        now, loss, step = 1 - now, new_loss, step * _GROWTH if turn else 1 / heaviest
        if turn % _PATIENCE == 0:
            if earlier_loss - loss < _LEAST_GAIN:
                break
            earlier_loss = loss
    return now


@subroutine
def _exp(x: float) -> float:
    """To about nine digits. Unlike the library's, it runs on several cells at once."""
    y = min(max(x, -_LARGEST_EXPONENT), _LARGEST_EXPONENT) * (1 / 256)
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(8):
        power *= power
    return power


@subroutine
def _propagate(
    new: Floats, old: Floats, ratios: Floats, edges: Places, starts: Starts, ends: Places
) -> None:
    """Each edge has the links from a clique and from its parent to what they share."""
    for edge in range(len(edges) - 1, -1, -1):
        first = edges[edge, 0, _PART]
        last, largest = first + edges[edge, 0, _PART_CELLS], 0.0
        _sum_into_part(new, edges[edge, 0], starts)
        for cell in range(first, last):
            ratios[cell] = new[cell] / old[cell]
            largest = max(largest, ratios[cell])
        for cell in range(first, last):
            ratios[cell] /= largest
        _spread_over_whole(ratios, new, edges[edge, 1], starts, True)
    total = 0.0
    for cell in range(ends[_ROOT], ends[_ROOT_END]):
        total += new[cell]
    for cell in range(ends[_ROOT], ends[_ROOT_END]):
        new[cell] = max(new[cell] * (1 / total), _LEAST_SHARE)
    for edge in range(len(edges)):
        first = edges[edge, 0, _PART]
        last = first + edges[edge, 0, _PART_CELLS]
        for cell in range(first, last):
            ratios[cell] = new[cell]
        _sum_into_part(new, edges[edge, 1], starts)
        for cell in range(first, last):
            ratios[cell] = new[cell] / ratios[cell]
        _spread_over_whole(ratios, new, edges[edge, 0], starts, True)


@subroutine
def _sum_into_part(cells: Floats, link: Places, starts: Starts) -> None:
    at, part, length = link[_WHOLE], link[_PART], link[_LENGTH]
    for cell in range(part, part + link[_PART_CELLS]):
        cells[cell] = _LEAST_SHARE
    for run in range(link[_FIRST_START], link[_FIRST_START] + link[_RUNS]):
        to = part + starts[run]
        if link[_IS_KEPT]:
            for cell in range(length):
                cells[to + cell] += cells[at + cell]
        else:
            total = 0.0
            for cell in range(length):
                total += cells[at + cell]
            cells[to] += total
        at += length


@subroutine
def _spread_over_whole(
    values: Floats, cells: Floats, link: Places, starts: Starts, multiplies: bool
) -> None:
    """Multiply the whole's cells by the part's `values`, or add those."""
    at, part, length = link[_WHOLE], link[_PART], link[_LENGTH]
    for run in range(link[_FIRST_START], link[_FIRST_START] + link[_RUNS]):
        source = part + starts[run]
        if link[_IS_KEPT] and multiplies:
            for cell in range(length):
                cells[at + cell] *= values[source + cell]
        elif link[_IS_KEPT]:
            for cell in range(length):
                cells[at + cell] += values[source + cell]
        else:
            factor, term = (values[source], 0.0) if multiplies else (1.0, values[source])
            for cell in range(length):
                cells[at + cell] = cells[at + cell] * factor + term
        at += length
