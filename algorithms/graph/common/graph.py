"""An undirected graph, and its exact counts."""

import functools
import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from dpcomp.algorithms.graph.common import walks
from dpcomp.privacy.noise import Floats, Ints


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered from 0, in the order of their names."""

    nodes: int
    edges: Ints
    """Edges × 2. Each has its lower end first, and they are sorted."""

    @classmethod
    def of(cls, nodes: int, pairs: Ints) -> Self:
        """Without direction, repeats and self-loops."""
        pairs = np.asarray(pairs, np.int64).reshape(-1, 2)
        low, high = np.minimum(*pairs.T), np.maximum(*pairs.T)
        places = np.sort((low * nodes + high)[low < high])
        places = places[np.diff(places, prepend=-1) > 0]
        return cls(nodes, np.column_stack(np.divmod(places, max(nodes, 1))))

    @functools.cached_property
    def key(self) -> str:
        return f"{self.nodes} {hashlib.sha256(self.edges.astype('<i8').tobytes()).hexdigest()}"

    @functools.cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.edges.ravel(), minlength=self.nodes)

    @functools.cached_property
    def adjacency(self) -> tuple[Ints, Ints]:
        """Where each node's neighbours start, with a last end, and all the neighbours."""
        return walks.adjacency(self.edges, self.degrees)

    @functools.cached_property
    def triangles(self) -> int:
        return int(walks.triangles(*self.adjacency, np.zeros((0, 3), np.int64)))

    def listed_triangles(self) -> Ints:
        walks.triangles(*self.adjacency, listed := np.zeros((self.triangles, 3), np.int64))
        return listed

    def without_node(self, node: int) -> Self:
        kept = self.edges[(self.edges != node).all(axis=1)]
        return type(self)(self.nodes - 1, kept - (kept > node))

    def toggled(self, a: int, b: int) -> Self:
        """With that edge if it lacks it, and otherwise without."""
        is_other = (self.edges != sorted((a, b))).any(axis=1)
        pairs = np.vstack([self.edges, [a, b]]) if is_other.all() else self.edges[is_other]
        return self.of(self.nodes, pairs)


def choose(n: Ints | Floats | float, k: int) -> Floats:
    """Binomial coefficients of whole numbers from 0 up, exact while they are below 2⁴⁸."""
    result = np.ones(np.shape(n))
    for taken in range(k):
        result = result * np.maximum(np.subtract(n, taken), 0) / (taken + 1)
    return result
