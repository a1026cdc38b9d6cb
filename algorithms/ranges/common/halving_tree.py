"""A tree of boxes that is grown by halving, with its noisy measurements. It never sees the data."""

import math

import numpy as np

from dpcomp.algorithms.compiled import kernel
from dpcomp.algorithms.ranges.common.queries import Shape, Workload
from dpcomp.privacy.noise import Floats, Ints

TOP, BOTTOM, LEFT, RIGHT, FIRST_CHILD, DEPTH = range(6)
"""A node's box, without its far ends. Its children are adjacent, and a leaf's first child is 0."""


class HalvingTree:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._nodes, self._size = np.zeros((2 * math.prod(shape), 6), np.int64), 1
        self._nodes[0, [BOTTOM, RIGHT]] = shape[0], math.prod(shape[1:])
        self.measurements: list[tuple[Ints, Floats, Floats]] = []
        """Of each round: the nodes, their noisy counts and the noise's scales."""

    @property
    def nodes(self) -> Ints:
        """Parents come before their children."""
        return self._nodes[: self._size]

    def room_in(self, nodes: Ints) -> Ints:
        """How often each can be halved until only cells are left."""
        return np.asarray(np.ceil(np.log2(self._sides(nodes))).sum(axis=1), np.int64)

    def cells_in(self, nodes: Ints) -> Ints:
        return np.asarray(self._sides(nodes).prod(axis=1))

    def _sides(self, nodes: Ints) -> Ints:
        boxes = self._nodes[nodes]
        return boxes[:, BOTTOM:FIRST_CHILD:2] - boxes[:, TOP:FIRST_CHILD:2]

    def ranges(self, nodes: Ints) -> Workload:
        boxes, axes = self._nodes[nodes], 2 * len(self.shape)
        return Workload(self.shape, boxes[:, TOP:axes:2], boxes[:, BOTTOM:axes:2] - 1)

    def halve(self, leaves: Ints, times: Ints) -> tuple[Ints, Ints]:
        """The new leaves, and for each the place in `leaves` of the one that it came from."""
        found = np.zeros((2, int((2**times).sum())), np.int64)
        self._size, count = _halve_leaves(self._nodes, self._size, leaves, times, found)
        return found[0, :count], found[1, :count]


@kernel
def _halve_leaves(
    nodes: Ints, size: int, leaves: Ints, times: Ints, found: Ints
) -> tuple[int, int]:
    count = 0
    for place in range(len(leaves)):
        node, following = leaves[place], size
        deepest = nodes[node, DEPTH] + times[place]
        while node < size:
            height, width = (
                nodes[node, BOTTOM] - nodes[node, TOP],
                nodes[node, RIGHT] - nodes[node, LEFT],
            )
            if nodes[node, DEPTH] == deepest or height * width == 1:
                found[0, count], found[1, count] = node, place
                count += 1
            else:
                for fact in range(FIRST_CHILD):
                    nodes[size, fact] = nodes[size + 1, fact] = nodes[node, fact]
                near = TOP if height >= width else LEFT
                middle = (nodes[node, near] + nodes[node, near + 1]) // 2
                nodes[size, near + 1] = nodes[size + 1, near] = middle
                nodes[size, DEPTH] = nodes[size + 1, DEPTH] = nodes[node, DEPTH] + 1
                nodes[node, FIRST_CHILD] = size
                size += 2
            node, following = following, following + 1
    return size, count
