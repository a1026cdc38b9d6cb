"""GreedyH's strategy: a binary tree over buckets, with each node's share of epsilon.

The recursion needs each node's combined column of the workload matrix. Queries that miss a node are
zero there and those that cover it all share one value, so only the queries that cut it are listed.
In 1D a query cuts two nodes of each level at most.
"""

from typing import NamedTuple

import numpy as np

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.algorithms.ranges.common.curve import curve_through, square_side
from dpcomp.algorithms.ranges.common.inference import infer_nodes
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.noise import Floats, Ints, Stream

_CANDIDATES = 100
# Rows of the table of nodes.
_PARENT, _START, _STOP = range(3)
# What the walk keeps for each depth: whole numbers, then the two children's summaries.
_NODE, _FIRST, _END, _CHILDREN_DONE, _CUTTING, _COVERING = range(6)
_ERROR, _K, _COVERED, _NORM = range(4)


class GreedyTree(NamedTuple):
    """Nodes in depth-first order, each over the places from `starts` up to `stops`."""

    parents: Ints
    starts: Ints
    stops: Ints
    weights: Floats
    """Shares of epsilon. They add up to one along every path from the root to a leaf."""

    def release(self, line: Floats, epsilon: float, stream: Stream) -> Floats:
        sums = np.concatenate([[0], line.cumsum()])
        paid = np.flatnonzero(self.weights)
        measured = np.zeros(len(self.weights))
        totals = sums[self.stops[paid]] - sums[self.starts[paid]]
        measured[paid] = stream.measure(totals, 1 / (self.weights[paid] * epsilon))
        estimates = infer_nodes(self.parents, measured, self.weights**2)
        leaves = np.flatnonzero(np.append(self.starts[1:] != self.starts[:-1], True))
        widths = self.stops[leaves] - self.starts[leaves]
        return (estimates[leaves] / widths).repeat(widths)


def greedy_tree(workload: Workload, edges: Ints) -> GreedyTree:
    """The strategy for buckets that lie between `edges` on the domain's curve."""
    curve = curve_through(workload.shape)
    boxes = np.zeros((len(workload), 4), dtype=np.int64)
    boxes[:, 3] = 1
    boxes[:, 0 : 2 * len(workload.shape) : 2] = workload.lo
    boxes[:, 1 : 2 * len(workload.shape) : 2] = workload.hi + 1
    depths = len(edges).bit_length() + 1
    nodes, weights = np.zeros((3, 2 * len(edges)), dtype=np.int64), np.zeros(2 * len(edges))
    count = _plan_greedy_tree(
        boxes,
        edges,
        curve.rows,
        curve.columns,
        square_side(workload.shape) if len(workload.shape) == 2 else 0,
        nodes,
        weights,
        np.zeros((depths, 6), dtype=np.int64),
        np.zeros((depths + 1, 2, 4)),
        np.empty((depths, len(workload)), dtype=np.int64),
        np.empty((3, depths, len(workload))),
        np.empty((4, len(workload))),
    )
    parents, starts, stops = nodes[:, :count]
    return GreedyTree(parents, starts, stops, weights[:count])


@kernel
def _plan_greedy_tree(
    boxes: Ints,
    edges: Ints,
    rows: Ints,
    columns: Ints,
    side: int,
    nodes: Ints,
    weights: Floats,
    frames: Ints,
    children: Floats,
    cutting: Ints,
    lists: Floats,
    ends: Floats,
) -> int:
    """Walk the tree depth first, fill `nodes` and `weights`, and return the number of nodes.

    At each depth, `cutting` lists the queries that cut the node, `inside` counts their places in it
    and `in_child` those in the child being visited. `entries` is their part of the node's column.
    """
    inside, in_child, entries = lists[0], lists[1], lists[2]
    for query in range(len(boxes)):
        area = (boxes[query, 1] - boxes[query, 0]) * (boxes[query, 3] - boxes[query, 2])
        cutting[0, query], inside[0, query] = query, area
    _hand_down(cutting[0], inside[0], edges[-1], frames[0], cutting[0], inside[0])
    frames[0, _END] = len(edges) - 1
    nodes[_PARENT, 0], nodes[_STOP, 0] = -1, edges[-1]
    count, depth = 1, 0
    while depth >= 0:
        frame = frames[depth]
        node, first, end, listed = frame[_NODE], frame[_FIRST], frame[_END], frame[_CUTTING]
        is_leaf = end - first == 1 or listed == 0
        if not is_leaf and frame[_CHILDREN_DONE] < 2:
            middle = (first + end) // 2
            if frame[_CHILDREN_DONE] == 0:
                end = middle
                for entry in range(listed):
                    in_child[depth, entry], entries[depth, entry] = 0, 0.0
                _gather(boxes, cutting[depth, :listed], ends)
                counted = in_child[depth, :listed]
                _count_places(ends, rows, columns, side, edges[first], edges[end], counted)
            else:
                first = middle
                for entry in range(listed):
                    in_child[depth, entry] = inside[depth, entry] - in_child[depth, entry]
            child = frames[depth + 1]
            child[_NODE], child[_FIRST], child[_END] = count, first, end
            child[_CHILDREN_DONE], child[_CUTTING], child[_COVERING] = 0, 0, frame[_COVERING]
            size = edges[end] - edges[first]
            queries, counted = cutting[depth, :listed], in_child[depth]
            _hand_down(queries, counted, size, child, cutting[depth + 1], inside[depth + 1])
            nodes[_PARENT, count] = node
            nodes[_START, count], nodes[_STOP, count] = edges[first], edges[end]
            count += 1
            depth += 1
            continue

        summary = children[depth, frames[depth - 1, _CHILDREN_DONE] if depth else 0]
        column, size = entries[depth, :listed], edges[end] - edges[first]
        if is_leaf:
            for entry in range(listed):
                column[entry] = inside[depth, entry] / size
            norm = _squared_norm(column, frame[_COVERING], 1.0)
            summary[_ERROR], summary[_K], summary[_COVERED], summary[_NORM] = norm, 1.0, 1.0, norm
            weights[node] = 1.0
        else:
            weights[node] = _weigh(children[depth + 1], column, frame[_COVERING], depth, summary)
        depth -= 1
        if depth >= 0:
            counted = in_child[depth, : frames[depth, _CUTTING]]
            _add_to_parent(entries[depth + 1], summary[_COVERED], counted, size, entries[depth])
            frames[depth, _CHILDREN_DONE] += 1
    _share_out(nodes[_PARENT, :count], weights)
    return count


@subroutine
def _hand_down(
    queries: Ints, places: Floats, size: int, frame: Ints, cutting: Ints, inside: Floats
) -> None:
    """List the queries that cut a node, and count those that cover it."""
    listed = covering = 0
    # Without branches, which no processor could predict.
    for entry in range(len(queries)):
        held = places[entry]
        cutting[listed], inside[listed] = queries[entry], held
        covering += held == size
        listed += (held > 0) & (held < size)
    frame[_CUTTING] = listed
    frame[_COVERING] += covering


@subroutine
def _gather(boxes: Ints, queries: Ints, ends: Floats) -> None:
    """Side by side and as floats, the queries' ends are compared several at a time."""
    for entry in range(len(queries)):
        for end in range(4):
            ends[end, entry] = boxes[queries[entry], end]


@subroutine
def _count_places(
    ends: Floats, rows: Ints, columns: Ints, side: int, start: int, stop: int, counted: Floats
) -> None:
    """Add each query's places between `start` and `stop`, square by square. Side 0 means 1D."""
    while start < stop:
        if side:
            width = side
            while start & (width * width - 1) or start + width * width > stop:
                width //= 2
            top, left, tall = rows[start] & -width, columns[start] & -width, width
        else:
            top, left, tall, width = start, 0, stop - start, 1
        for entry in range(len(counted)):
            down = _overlap(ends[0, entry], ends[1, entry], top, top + tall)
            counted[entry] += down * _overlap(ends[2, entry], ends[3, entry], left, left + width)
        start += tall * width


@subroutine
def _overlap(start: float, stop: float, low: int, high: int) -> float:
    length = (stop if stop < high else high) - (start if start > low else low)
    return length if length > 0 else 0.0


@subroutine
def _squared_norm(column: Floats, covering: int, covered: float) -> float:
    norm = covering * covered * covered
    for value in column:
        norm += value * value
    return norm


@subroutine
def _weigh(pair: Floats, column: Floats, covering: int, depth: int, summary: Floats) -> float:
    """Choose the node's share of what its ancestors leave, and summarise it for its parent."""
    error, k = pair[0, _ERROR] + pair[1, _ERROR], pair[0, _K] + pair[1, _K]
    covered = pair[0, _COVERED] + pair[1, _COVERED]
    norm, decay = _squared_norm(column, covering, covered), 2.0 ** (-depth / 2)
    gain = decay * norm + (1 - decay) * (pair[0, _NORM] + pair[1, _NORM])
    best, least = 0.0, error
    for candidate in range(1, _CANDIDATES):
        share = candidate / _CANDIDATES
        own, rest = decay * share * share, (1 - share) * (1 - share)
        # The error at this share is a fraction, and most candidates lose without a division.
        numerator, denominator = error * (rest + own * k) - gain * own, rest * (rest + own * k)
        if numerator < least * denominator:
            best, least = share, numerator / denominator
    shrink = 1 / ((1 - best) * (1 - best) + k * best * best)
    for entry in range(len(column)):
        column[entry] *= shrink
    summary[_ERROR], summary[_K] = least, k * shrink
    summary[_COVERED], summary[_NORM] = covered * shrink, norm * shrink * shrink
    return best


@subroutine
def _add_to_parent(
    column: Floats, covered: float, places: Floats, size: int, parent: Floats
) -> None:
    listed = 0
    for entry in range(len(places)):
        cuts = (places[entry] > 0) & (places[entry] < size)
        own = column[listed]
        parent[entry] += (own if cuts else 0.0) + covered * (places[entry] == size)
        listed += cuts


@subroutine
def _share_out(parents: Ints, weights: Floats) -> None:
    """Turn each node's share of what its ancestors leave into its share of the whole."""
    left_over = np.zeros(len(parents))
    for node in range(len(parents)):
        available = left_over[parents[node]] if node else 1.0
        left_over[node] = available * (1 - weights[node])
        weights[node] *= available
