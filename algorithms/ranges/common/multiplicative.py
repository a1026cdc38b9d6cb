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
        self._shares = np.ones(1)
        self._cells = np.array([math.prod(shape)])
        self._group_of_atom = np.zeros((0, 1), dtype=np.int64)
        self._groups = np.ones(-(-queries // _BLOCK), dtype=np.int64)
        # The ends of a block's queries cut each axis into at most twice as many pieces, and one.
        most_groups = (2 * min(queries, _BLOCK) + 1) ** len(shape)
        self._group_in_query = np.zeros((queries, min(most_groups, math.prod(shape))))
        self._targets: list[float] = []

    def cell_shares(self) -> Floats:
        per_cell = self._shares / (self._cells * self._shares.sum())
        return np.asarray(per_cell[self._atom_of_cell]).reshape(self._shape)

    def add(self, lo: Ints, hi: Ints, share: float) -> None:
        """Record that this range was measured to hold this share of the records."""
        inside = np.zeros(self._shape, dtype=np.bool_)
        inside[tuple(map(slice, lo, hi + 1))] = True
        self._atom_of_cell, parents, atom_inside, cells = _split(self._atom_of_cell, inside.ravel())
        self._shares = (self._shares / self._cells)[parents] * cells
        self._cells = cells

        query = len(self._targets)
        block, position = divmod(query, _BLOCK)
        if position == 0:
            self._group_of_atom = np.pad(self._group_of_atom, [(0, 1), (0, 0)])
        self._group_of_atom = self._group_of_atom.take(parents, axis=1)
        groups, parents, group_inside, _ = _split(self._group_of_atom[block], atom_inside)
        self._group_of_atom[block], self._groups[block] = groups, len(parents)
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


def _split(classes: Ints, inside: Flags) -> tuple[Ints, Ints, Flags, Ints]:
    """Divide classes by `inside`. Returns the new classes, and each one's parent, side and size."""
    halves = 2 * classes + inside
    sizes = np.bincount(halves)
    kept = np.flatnonzero(sizes)
    return (np.cumsum(sizes > 0) - 1)[halves], kept // 2, kept % 2 == 1, sizes[kept]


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
