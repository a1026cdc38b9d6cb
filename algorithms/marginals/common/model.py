"""A distribution over all rows, held as the marginals of a junction tree's cliques."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dpcomp.algorithms.marginals.common.junction_tree import JunctionTree
from dpcomp.algorithms.marginals.common.rows import blank_rows, fill_column
from dpcomp.algorithms.marginals.common.table import CodedTable, Columns, summed, widened
from dpcomp.privacy.noise import Floats

_Factor = tuple[Columns, Floats]


@dataclass(frozen=True, eq=False)
class Model:
    sizes: tuple[int, ...]
    tree: JunctionTree
    shares: tuple[Floats, ...]
    """Of each clique. They add up to one, and agree wherever two share columns."""
    total: float
    potentials: Mapping[Columns, Floats]
    """By measured marginal. A row's chance goes as the exponential of their sum."""
    _known: dict[object, _Factor] = field(default_factory=dict)

    def marginal(self, columns: Columns) -> Floats:
        """In records. One that no clique holds is found by eliminating the other columns."""
        cliques, wanted = self.tree.cliques, frozenset(columns)
        start = max(
            range(len(cliques)),
            key=lambda at: (len(wanted.intersection(cliques[at])), -self.shares[at].size),
        )
        return self.total * self._beyond(start, start, wanted)[1]

    def rows(self, coins: np.random.Generator) -> CodedTable:
        rows = blank_rows(self.sizes, self.total)
        for at, clique in enumerate(self.tree.cliques):
            given = self.tree.separator(at)
            for column in (each for each in clique if each not in given):
                both = tuple(sorted((*given, column)))
                fill_column(rows, column, both, summed(self.shares[at], clique, both), coins)
                given = both
        return rows

    def _beyond(self, at: int, source: int, wanted: frozenset[int]) -> _Factor:
        """The chances of `wanted`, which lie at or past a clique, given what `source` shares."""
        if (key := (at, source, wanted)) in self._known:
            return self._known[key]
        own = self.tree.cliques[at]
        given = {*own} & {*self.tree.cliques[source]} if at != source else set()
        further = [
            self._beyond(neighbour, at, past)
            for neighbour, columns in self._sides[at].items()
            if neighbour != source and (past := wanted & columns)
        ]
        factor = self._of_clique(at, given.union(wanted, *(columns for columns, _ in further)))
        while further:
            other = further.pop()
            factor = _product(factor, other, given.union(wanted, *(x for x, _ in further)))
        if given:
            columns, divisor = self._of_clique(at, given)
            factor = factor[0], factor[1] / widened(divisor, columns, factor[0])
        self._known[key] = factor
        return factor

    def _of_clique(self, at: int, wanted: set[int]) -> _Factor:
        own = self.tree.cliques[at]
        kept = tuple(column for column in own if column in wanted)
        if (key := (at, kept)) not in self._known:
            self._known[key] = kept, summed(self.shares[at], own, kept)
        return self._known[key]

    @functools.cached_property
    def _sides(self) -> list[dict[int, frozenset[int]]]:
        """For each clique and each neighbour, the further columns that lie on that side."""
        cliques, parents = self.tree
        below = [frozenset(clique) for clique in cliques]
        for at in range(len(cliques) - 1, 0, -1):
            below[parents[at]] |= below[at]
        sides: list[dict[int, frozenset[int]]] = [{} for _ in cliques]
        for at, parent in enumerate(parents[1:], 1):
            sides[parent][at] = below[at].difference(cliques[parent])
            sides[at][parent] = below[0] - below[at]
        return sides


def _product(first: _Factor, second: _Factor, wanted: set[int]) -> _Factor:
    """Summed over the columns that are not wanted, all of which both have."""
    (mine, a), (theirs, b) = first, second
    sizes = dict(zip((*mine, *theirs), (*a.shape, *b.shape), strict=True))
    shared = [column for column in mine if column in theirs]
    both, inner = [x for x in shared if x in wanted], [x for x in shared if x not in wanted]
    left, right = ([x for x in each if x not in shared] for each in (mine, theirs))

    def grouped(table: Floats, columns: Columns, *groups: list[int]) -> Floats:
        order = [columns.index(column) for group in groups for column in group]
        return table.transpose(order).reshape(
            [math.prod(map(sizes.__getitem__, x)) for x in groups]
        )

    # Far quicker than einsum, which spends longer on its plan than on such small tables.
    product = grouped(a, mine, both, left, inner) @ grouped(b, theirs, both, inner, right)
    order = [*both, *left, *right]
    table = product.reshape([sizes[column] for column in order]).transpose(np.argsort(order))
    return tuple(sorted(order)), table
