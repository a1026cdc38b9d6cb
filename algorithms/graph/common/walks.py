"""The loops over a graph's edges. None visits all pairs of nodes."""

import numpy as np

from dpcomp.algorithms.compiled import kernel
from dpcomp.privacy.noise import Ints


@kernel
def adjacency(edges: Ints, degrees: Ints) -> tuple[Ints, Ints]:
    starts, neighbours = np.zeros(len(degrees) + 1, np.int64), np.zeros(2 * len(edges), np.int64)
    for node in range(1, len(degrees)):
        starts[node + 1] = starts[node] + degrees[node - 1]
    for edge in range(len(edges)):
        for end in range(2):
            node = edges[edge, end]
            neighbours[starts[node + 1]] = edges[edge, 1 - end]
            starts[node + 1] += 1
    return starts, neighbours


@kernel
def triangles(starts: Ints, neighbours: Ints, listed: Ints) -> int:
    """Their number. `listed` gets their nodes, unless it is empty.

    Each edge is followed only towards its end of higher degree, so hubs cost little.
    """
    nodes = len(starts) - 1
    firsts, higher = np.zeros(nodes + 1, np.int64), np.zeros(len(neighbours) // 2, np.uint32)
    for a in range(nodes):
        firsts[a + 1], degree = firsts[a], starts[a + 1] - starts[a]
        for b in neighbours[starts[a] : starts[a + 1]]:
            other = starts[b + 1] - starts[b]
            if other > degree or (other == degree and b > a):
                higher[firsts[a + 1]] = b
                firsts[a + 1] += 1
    is_near, count = np.zeros(nodes, np.uint8), 0
    for a in range(nodes):
        own = higher[firsts[a] : firsts[a + 1]]
        for b in own:
            is_near[b] = 1
        for b in own:
            if len(listed):
                for c in higher[firsts[b] : firsts[b + 1]]:
                    if is_near[c]:
                        listed[count, 0], listed[count, 1], listed[count, 2] = a, b, c
                        count += 1
            else:
                for c in higher[firsts[b] : firsts[b + 1]]:
                    count += is_near[c]
        for b in own:
            is_near[b] = 0
    return count


@kernel
def most_unshared(starts: Ints, neighbours: Ints, by_degree: Ints) -> Ints:
    """For each number of common neighbours: the most other nodes joined to just one of such a pair.

    It is -1 where no pair has that number. `by_degree` has the nodes from the highest degree down.
    """
    nodes = len(by_degree)
    most, common = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    is_joined, reached = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    for a in range(nodes):
        most[a] = -1
    for a in range(nodes):
        own, count = neighbours[starts[a] : starts[a + 1]], 0
        for middle in own:
            is_joined[middle] = 1
            for b in neighbours[starts[middle] : starts[middle + 1]]:
                if not common[b] and b != a:
                    reached[count] = b
                    count += 1
                common[b] += 1
        # Of those with nothing in common, none can beat the first that is not joined to it.
        for b in by_degree:
            if b != a and not common[b]:
                reached[count] = b
                count += 1
                if not is_joined[b]:
                    break
        for b in reached[:count]:
            unshared = len(own) + starts[b + 1] - starts[b] - 2 * (common[b] + is_joined[b])
            most[common[b]] = max(most[common[b]], unshared)
            common[b] = 0
        common[a] = 0
        for middle in own:
            is_joined[middle] = 0
    return most


@kernel
def best_strangers(starts: Ints, neighbours: Ints, by_degree: Ints) -> Ints:
    """For each node, the node of highest degree that is not joined to it, or else -1."""
    nodes = len(by_degree)
    best, near = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    for a in range(nodes):
        best[a], near[a] = -1, a + 1
        for b in neighbours[starts[a] : starts[a + 1]]:
            near[b] = a + 1
        for b in by_degree:
            if near[b] != a + 1:
                best[a] = b
                break
    return best


@kernel
def bounded_degrees(edges: Ints, nodes: int, bound: int) -> Ints:
    """Go through the edges in order, and keep each one whose ends both have room."""
    degrees = np.zeros(nodes, np.int64)
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if degrees[a] < bound and degrees[b] < bound:
            degrees[a] += 1
            degrees[b] += 1
    return degrees
