"""Private-PGM (McKenna, Sheldon and Miklau, ICML 2019): the model that best fits noisy marginals.

It reads only the measurements, so it costs no privacy. This file lays all tables out in one array,
and `descent.py` works on that.
"""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dpcomp.algorithms.marginals.common.descent import LINK_FACTS, descend
from dpcomp.algorithms.marginals.common.junction_tree import (
    JunctionTree,
    junction_tree,
    linked,
    unlinked,
)
from dpcomp.algorithms.marginals.common.model import Model
from dpcomp.algorithms.marginals.common.table import Columns, cells_of, widened
from dpcomp.privacy.noise import Floats


class Measurement(NamedTuple):
    columns: Columns
    counts: Floats
    variance: float | Floats
    """Of all cells' noise, or of each one's."""


def estimated_total(measurements: Sequence[Measurement]) -> float:
    weights = [1 / np.broadcast_to(x.variance, x.counts.shape).sum() for x in measurements]
    return max(1.0, float(np.average([x.counts.sum() for x in measurements], weights=weights)))


def fit(
    sizes: tuple[int, ...],
    measurements: Sequence[Measurement],
    iterations: int,
    start: Model | None = None,
) -> Model:
    """`start` is a model of some of these marginals, to go on from."""
    total, marginals = estimated_total(measurements), sorted({x.columns for x in measurements})
    tree = junction_tree(sizes, linked(unlinked(len(sizes)), marginals))
    layout, earlier = _Layout(sizes, tree, marginals), start.potentials if start else {}
    targets, weights, potentials = np.zeros((3, layout.cells))
    # Repeated measurements of a marginal are as good as their weighted mean.
    for columns, counts, variance in measurements:
        layout.view(weights, columns)[...] += total**2 / variance
        layout.view(targets, columns)[...] += total * counts / variance
    np.divide(targets, weights, out=targets, where=weights > 0)
    for columns, potential in earlier.items():
        layout.view(potentials, columns)[...] = potential
    shares = np.ones((2, layout.cells))
    for clique, logarithms in _summed_into_cliques(layout, earlier).items():
        layout.view(shares[0], clique)[...] = np.exp((logarithms - logarithms.max()).clip(-200))
    scratch = np.zeros((2, layout.cells))
    final = descend(shares, scratch, potentials, targets, weights, *layout.links, iterations)
    return Model(
        sizes,
        tree,
        tuple(layout.view(shares[final], clique).copy() for clique in tree.cliques),
        total,
        {columns: layout.view(potentials, columns).copy() for columns in marginals},
    )


def _summed_into_cliques(
    layout: "_Layout", potentials: Mapping[Columns, Floats]
) -> dict[Columns, Floats]:
    sums: dict[Columns, Floats] = {}
    for columns, potential in potentials.items():
        clique = layout.smallest_around(columns, layout.tree.cliques)
        sums[clique] = sums.get(clique, 0) + widened(potential, columns, clique)
    return sums


class _Layout:
    """Cliques come first, and measured marginals next. A measured clique is in both stretches."""

    def __init__(
        self, sizes: tuple[int, ...], tree: JunctionTree, marginals: list[Columns]
    ) -> None:
        self._sizes, self.tree = sizes, tree
        unmeasured = [each for each in tree.cliques if each not in marginals]
        inner = sorted((x for x in marginals if x not in tree.cliques), key=len, reverse=True)
        tables = [*unmeasured, *(each for each in tree.cliques if each in marginals), *inner]
        separators = [tree.separator(at) for at in range(1, len(tree.cliques))]
        offsets = [0, *itertools.accumulate(cells_of(sizes, x) for x in [*tables, *separators])]
        self._offsets, self.cells = dict(zip(tables, offsets, strict=False)), offsets[-1]
        self._starts: list[np.ndarray] = []
        self._starts_so_far = 0
        edges = [
            self._link(tree.cliques[end], separator, offsets[len(tables) + at - 1])
            for at, separator in enumerate(separators, 1)
            for end in (at, tree.parents[at])
        ]
        # Each is summed from the smallest table around it, which is seldom a whole clique.
        subsets = [
            self._link(self.smallest_around(each, tables[:at]), each, offsets[at])
            for at, each in enumerate(inner, len(tree.cliques))
        ]
        root = self._offsets[tree.cliques[0]]
        ends = offsets[len(unmeasured)], offsets[len(tree.cliques)], offsets[len(tables)]
        self.links = (
            np.array(edges, np.uint64).reshape(-1, 2, LINK_FACTS),
            np.array(subsets, np.uint64).reshape(-1, LINK_FACTS),
            np.concatenate([np.zeros(0, np.uint32), *self._starts]),
            np.array([root, root + cells_of(sizes, tree.cliques[0]), *ends], np.uint64),
        )

    def smallest_around(self, columns: Columns, tables: Sequence[Columns]) -> Columns:
        around = filter({*columns}.issubset, tables)
        return min(around, key=functools.partial(cells_of, self._sizes))

    def view(self, cells: Floats, columns: Columns) -> Floats:
        stored, first = self._stored_order(columns), self._offsets[columns]
        shape = [self._sizes[column] for column in stored]
        table = cells[first : first + math.prod(shape)].reshape(shape)
        return table.transpose([*map(stored.index, columns)])

    def _stored_order(self, columns: Columns) -> list[int]:
        """The longest axis last, so that the innermost loops are long."""
        return sorted(columns, key=self._sizes.__getitem__)

    def _link(self, whole: Columns, part: Columns, offset: int) -> list[int]:
        axes = tuple((self._sizes[column], column in part) for column in self._stored_order(whole))
        starts, length = _runs(axes)
        self._starts.append(starts)
        self._starts_so_far += len(starts)
        places = self._offsets[whole], offset, cells_of(self._sizes, part)
        return [*places, self._starts_so_far - len(starts), len(starts), length, axes[-1][1]]


def _runs(axes: tuple[tuple[int, bool], ...]) -> tuple[np.ndarray, int]:
    """Where each run of a table's cells starts in its part, and the runs' length.

    Each axis has its size, and whether the part keeps it. A run goes along the last axes, as far
    as the part keeps all of them or none.
    """
    is_kept = axes[-1][1]
    inner = [size for size, _ in itertools.takewhile(lambda x: x[1] == is_kept, axes[::-1])]
    starts, stride = np.zeros(1, np.uint32), math.prod(inner) if is_kept else 1
    for size, kept in axes[: len(axes) - len(inner)][::-1]:
        starts = np.add.outer(np.arange(size, dtype=np.uint32) * (stride * kept), starts).ravel()
        stride *= size if kept else 1
    return starts, math.prod(inner)
