"""The smallest tables that can hold a model of some marginals, joined into a tree."""

import functools
import heapq
from collections.abc import Iterable
from typing import NamedTuple

from dpcomp.algorithms.marginals.common.table import Columns, cells_of

Graph = tuple[int, ...]
"""For each column, a bit for itself and for each one that it is measured with."""


class JunctionTree(NamedTuple):
    cliques: tuple[Columns, ...]
    parents: tuple[int, ...]
    """A parent comes before its children. The root is first, and is its own."""

    def separator(self, clique: int) -> Columns:
        """What it shares with its parent."""
        above = self.cliques[self.parents[clique]] if clique else ()
        return tuple(column for column in self.cliques[clique] if column in above)


def unlinked(columns: int) -> Graph:
    return tuple(1 << column for column in range(columns))


def linked(graph: Graph, marginals: Iterable[Columns]) -> Graph:
    links = list(graph)
    for columns in marginals:
        bits = sum(1 << column for column in columns)
        for column in columns:
            links[column] |= bits
    return tuple(links)


@functools.lru_cache(maxsize=4096)
def model_cells(sizes: tuple[int, ...], graph: Graph) -> int:
    return sum(_cells(sizes, clique) for clique in _cliques(sizes, graph))


def junction_tree(sizes: tuple[int, ...], graph: Graph) -> JunctionTree:
    """The tree whose neighbours share the most columns, by Prim's method."""
    root, *others = reversed(_cliques(sizes, graph))
    cliques, parents = [root], [0]
    nearest = {clique: ((clique & root).bit_count(), 0) for clique in others}
    while nearest:
        joined = max(nearest, key=lambda clique: nearest[clique][0])
        parents.append(nearest.pop(joined)[1])
        for clique, (shared, _) in nearest.items():
            if (clique & joined).bit_count() > shared:
                nearest[clique] = (clique & joined).bit_count(), len(cliques)
        cliques.append(joined)
    return JunctionTree(tuple(map(_members, cliques)), tuple(parents))


def _cliques(sizes: tuple[int, ...], graph: Graph) -> list[int]:
    """Eliminate the column whose table with its neighbours is smallest, again and again."""
    links, cliques = list(graph), list[int]()
    queue = sorted((_cells(sizes, bits), column, bits) for column, bits in enumerate(links))
    while queue:
        _, column, bits = heapq.heappop(queue)
        if links[column] != bits:
            continue
        if not any(bits & clique == bits for clique in cliques):
            cliques.append(bits)
        links[column] = 0
        for other in _members(bits ^ 1 << column):
            links[other] = (links[other] | bits) ^ 1 << column
            heapq.heappush(queue, (_cells(sizes, links[other]), other, links[other]))
    return cliques


@functools.lru_cache(maxsize=2**14)
def _cells(sizes: tuple[int, ...], bits: int) -> int:
    return cells_of(sizes, _members(bits))


@functools.lru_cache(maxsize=2**14)
def _members(bits: int) -> Columns:
    return tuple(column for column in range(bits.bit_length()) if bits >> column & 1)
