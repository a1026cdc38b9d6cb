"""MWEM's estimate: multiplicative updates, swept many times over the measured queries.

Cells that lie in just the same queries always hold the same share, so they form one atom. Within a
block of consecutive queries, atoms merge further into a few groups. A sweep updates the groups,
and touches the atoms only once for each block.
"""

import math

import numpy as np
from numpy.typing import NDArray

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.algorithms.ranges.common.queries import Shape
from dpcomp.privacy.noise import Flags, Floats, Ints

_BLOCK = 24
# Together these keep every share finite and above zero through a block, however wild the noise.
_LARGEST_STEP = 10.0
_LEAST_SHARE = 1e-200


class Weights:
    """A distribution over the cells, at first uniform, fitted to up to `queries` measurements."""

    def __init__(self, shape: Shape, queries: int) -> None:
        self._shape = shape
        self._atom_of_cell = np.zeros(math.prod(shape), dtype=np.int64)
        self._sums = np.zeros((math.prod(shape[:-1]) + 1, shape[-1] + 1))
        self._shares = np.ones(1)
        self._cells = np.array([math.prod(shape)])
        self._group_of_atom = np.zeros((0, 1), dtype=np.int64)
        self._groups = np.ones(-(-queries // _BLOCK), dtype=np.int64)
        # The ends of a block's queries cut each axis into at most twice as many pieces, and one.
        most_groups = (2 * min(queries, _BLOCK) + 1) ** len(shape)
        self._group_in_query = np.zeros((queries, min(most_groups, math.prod(shape))))
        self._targets: list[float] = []

    def cell_shares(self) -> Floats:
        return np.asarray(self._share_per_cell()[self._atom_of_cell]).reshape(self._shape)

    def running_sums(self) -> Floats:
        """Of the cells' shares, as `queries.running_sums` gives them."""
        atoms = self._atom_of_cell.reshape(-1, self._shape[-1])
        _sum_shares(self._share_per_cell(), atoms, self._sums)
        return self._sums if len(self._shape) == 2 else self._sums[1]

    def _share_per_cell(self) -> Floats:
        return np.asarray(self._shares / (self._cells * self._shares.sum()))

    def add(self, lo: Ints, hi: Ints, share: float) -> None:
        """Record that this range was measured to hold this share of the records."""
        inside = np.zeros(self._shape, dtype=np.bool_)
        inside[tuple(map(slice, lo, hi + 1))] = True
        parents, atom_inside, cells = _split(self._atom_of_cell, len(self._shares), inside.ravel())
        self._shares = (self._shares / self._cells)[parents] * cells
        self._cells = cells

        query = len(self._targets)
        block, position = divmod(query, _BLOCK)
        if position == 0:
            self._group_of_atom = np.pad(self._group_of_atom, [(0, 1), (0, 0)])
        self._group_of_atom = self._group_of_atom.take(parents, axis=1)
        groups = self._group_of_atom[block]
        parents, group_inside, _ = _split(groups, self._groups[block], atom_inside)
        self._groups[block] = len(parents)
        earlier = self._group_in_query[query - position : query]
        earlier[:, : len(parents)] = earlier[:, parents]
        self._group_in_query[query, : len(parents)] = group_inside
        self._targets.append(share)

    def sweep(self, times: int) -> None:
        _sweep_weights(
            self._shares,
            self._group_of_atom.astype(np.uint16),
            self._groups,
            self._group_in_query,
            np.array(self._targets),
            times,
            np.zeros((3, self._group_in_query.shape[1])),
        )


def _split(classes: Ints, count: int, inside: Flags) -> tuple[Ints, Flags, Ints]:
    """Divide `count` classes by `inside`, in place. Gives each new one's parent, side and size."""
    sizes, numbers = np.zeros((2, 2 * count), dtype=np.int64)
    _renumber_halves(classes, inside, sizes, numbers)
    kept = sizes.nonzero()[0]
    return kept // 2, kept % 2 == 1, sizes[kept]


@kernel
def _renumber_halves(classes: Ints, inside: Flags, sizes: Ints, numbers: Ints) -> None:
    # Neighbours mostly share a class, and counting a run at once spares a store for each.
    run, last = 0, 0
    for member in range(len(classes)):
        half = 2 * classes[member] + inside[member]
        if half != last:
            sizes[last] += run
            run, last = 0, half
        classes[member], run = half, run + 1
    sizes[last] += run
    for half in range(1, len(sizes)):
        numbers[half] = numbers[half - 1] + (sizes[half - 1] > 0)
    for member in range(len(classes)):
        classes[member] = numbers[classes[member]]


@kernel
def _sum_shares(share_per_cell: Floats, atoms: Ints, sums: Floats) -> None:
    for row in range(atoms.shape[0]):
        total = 0.0
        for column in range(atoms.shape[1]):
            total += share_per_cell[atoms[row, column]]
            sums[row + 1, column + 1] = sums[row, column + 1] + total


@kernel
def _sweep_weights(
    shares: Floats,
    group_of_atom: NDArray[np.uint16],
    groups: Ints,
    group_in_query: Floats,
    targets: Floats,
    times: int,
    scratch: Floats,
) -> None:
    masses, factors, gathered = scratch[0], scratch[1], scratch[2]
    for atom in range(len(shares)):
        gathered[group_of_atom[0, atom]] += shares[atom]
    blocks = len(group_of_atom)
    for turn in range(times * blocks):
        block = turn % blocks
        count = groups[block]
        for group in range(count):
            masses[group] = gathered[group]
        for query in range(block * _BLOCK, min((block + 1) * _BLOCK, len(targets))):
            _update(masses[:count], group_in_query[query], targets[query])
        total = 0.0
        for group in range(count):
            total += masses[group]
        for group in range(count):
            factors[group] = masses[group] / total / gathered[group]
            gathered[group] = 0.0
        now, following = group_of_atom[block], group_of_atom[(turn + 1) % blocks]
        for atom in range(len(shares)):
            share = max(shares[atom] * factors[now[atom]], _LEAST_SHARE)
            shares[atom] = share
            gathered[following[atom]] += share


@subroutine
def _update(masses: Floats, in_query: Floats, target: float) -> None:
    inside = total = 0.0
    for group in range(len(masses)):
        inside += masses[group] * in_query[group]
        total += masses[group]
    growth = math.exp(min(max((target - inside / total) / 2, -_LARGEST_STEP), _LARGEST_STEP)) - 1
    for group in range(len(masses)):
        masses[group] *= 1 + growth * in_query[group]
