"""The counts that a tree's noisy measurements suggest. This is post-processing.

Each node's split between its halves is taken to be of one of a few kinds, from even to one-sided.
How common each kind is at each depth is learnt from the measurements themselves.
"""

import math

import numpy as np

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.algorithms.ranges.common.halving_tree import (
    BOTTOM,
    DEPTH,
    FIRST_CHILD,
    LEFT,
    RIGHT,
    TOP,
    HalvingTree,
)
from dpcomp.algorithms.ranges.common.queries import running_sums
from dpcomp.privacy.noise import Floats, Ints

# The kinds of split that are expected. Each gives how far the first half's share follows the slope
# between the node's neighbours, its step from there towards nothing (-1) or everything (1), its
# spread, and the kind's usual weight.
_SPLITS = np.array(
    [
        (0, 0, 0.005, 0.1),
        (1, 0, 0.005, 0.1),
        (1, 0, 0.05, 0.2),
        (0.5, 0, 0.17, 0.2),
        *(
            (0, side * step, spread, weight)
            for side in (-1, 1)
            for step, spread, weight in ((0.65, 0.1, 0.08), (0.94, 0.03, 0.05), (1, 0.001, 0.07))
        ),
    ]
)
# Laplace noise of scale one as a mixture of Gaussians: each one's variance and weight.
_LAPLACE = np.array([(0.2, 0.22), (1.3, 0.48), (4.44, 0.3)])
_GAUSSIAN = np.array([(1.0, 1.0)])
_SWEEPS, _TRUST_IN_USUAL_WEIGHTS = 3, 2.0

# A node's count is believed to be Gaussian, by three sources. Each has two rows: a precision, and
# the precision times the mean.
_OWN, _BELOW, _ABOVE = 0, 2, 4
_FAINTEST, _NEGLIGIBLE = 1e-3, 16.0


def smoothed(tree: HalvingTree, *, is_gaussian: bool) -> Floats:
    """Each cell's count, none of them negative. Every leaf needs a measurement."""
    nodes, noise = tree.nodes, _GAUSSIAN if is_gaussian else _LAPLACE
    which, noisy, scales = map(np.concatenate, zip(*tree.measurements, strict=True))
    precisions = 1 / (noise[:, 0] @ noise[:, 1] * scales**2)
    sites, beliefs = np.stack([precisions, precisions * noisy]), np.zeros((6, len(nodes)))
    usual = weights = np.tile(_SPLITS[:, 3], (nodes[:, DEPTH].max() + 1, 1))
    totals, slopes = np.zeros(len(nodes)), np.zeros((len(nodes), 2))
    cells, scratch = np.zeros(nodes[0, [BOTTOM, RIGHT]]), np.zeros((4, len(_SPLITS)))
    for sweep in range(_SWEEPS):
        beliefs[_OWN : _OWN + 2] = [np.bincount(which, each, len(nodes)) for each in sites]
        seen = _TRUST_IN_USUAL_WEIGHTS * usual
        _propagate(nodes, beliefs, _SPLITS, weights, slopes, sweep == 0, seen, totals, scratch)
        if not is_gaussian:
            _weigh_measurements(which, noisy, scales, noise, beliefs, sites)
        weights = seen / seen.sum(axis=1, keepdims=True)
        _spread_leaves(nodes, totals, slopes, cells)
        _find_slopes(nodes, running_sums(cells, 2), slopes)
    _spread_leaves(nodes, totals, slopes, cells)
    return cells.reshape(tree.shape)


@kernel
def _propagate(
    nodes: Ints,
    beliefs: Floats,
    splits: Floats,
    weights: Floats,
    slopes: Floats,
    is_first: bool,
    seen: Floats,
    totals: Floats,
    scratch: Floats,
) -> None:
    """One sweep of expectation propagation (Minka, UAI 2001), up the tree and then down.

    `seen` gains how often each kind of split seems to occur at each depth, and `totals` gets
    counts that add up.
    """
    size = len(nodes)
    for turn in range(2 * size):
        is_down = turn >= size
        node = turn - size if is_down else size - 1 - turn
        if is_down and not node:
            totals[0] = max(
                0.0,
                (beliefs[_OWN + 1, 0] + beliefs[_BELOW + 1, 0])
                / (beliefs[_OWN, 0] + beliefs[_BELOW, 0]),
            )
        first = nodes[node, FIRST_CHILD]
        if not first:
            continue
        mean_a, variance_a = _combined(beliefs, first, _BELOW)
        mean_b, variance_b = _combined(beliefs, first + 1, _BELOW)
        both, variance_both = mean_a + mean_b, variance_a + variance_b
        if is_first and not is_down:
            beliefs[_BELOW, node], beliefs[_BELOW + 1, node] = (
                1 / variance_both,
                both / variance_both,
            )
            continue
        outer = beliefs[_OWN, node] + beliefs[_ABOVE, node]
        pull = beliefs[_OWN + 1, node] + beliefs[_ABOVE + 1, node]
        plain = outer + 1 / variance_both
        count = (pull + both / variance_both) / plain
        square, even = max(count, 0.0) ** 2 + 1 / plain, _area(nodes, first) / _area(nodes, node)
        # Given the node's count x, the halves' evidence is a gap between them of mean
        # `gap + slope * x`, which each kind of split explains with its own spread.
        lean, rest = variance_a / variance_both, variance_a * variance_b / variance_both
        is_across = nodes[first, BOTTOM] == nodes[node, BOTTOM]
        trend, most = -slopes[node, int(is_across)] * even * (1 - even), -np.inf
        for kind in range(len(splits)):
            step = splits[kind, 1]
            share = even + splits[kind, 0] * trend + step * (1 - even if step > 0 else even)
            spread = splits[kind, 2] ** 2 * square + share * (1 - share) * max(count, 0.0)
            gap = mean_a + lean * (count - both) - share * count
            doubt = spread + rest + (lean - share) ** 2 / plain
            scratch[0, kind], scratch[1, kind], scratch[2, kind] = share, spread, gap
            scratch[3, kind] = -gap * gap / (2 * doubt)
            most = max(most, scratch[3, kind])
        total = shift = shift_2 = of_a = a_2 = of_b = b_2 = 0.0
        centre_a = mean_a + lean * (count - both)
        for kind in range(len(splits)):
            if scratch[3, kind] < most - _NEGLIGIBLE:
                scratch[3, kind] = 0.0
                continue
            share, spread, gap = scratch[0, kind], scratch[1, kind], scratch[2, kind]
            slope, noise = lean - share, spread + rest
            doubt = noise + slope * slope / plain
            weight = (
                weights[nodes[node, DEPTH], kind]
                * math.exp(scratch[3, kind] - most)
                / math.sqrt(doubt)
            )
            scratch[3, kind] = weight
            # All moments are about the plain estimates, which large counts would otherwise swamp.
            moved, variance = -slope * gap / (plain * doubt), noise / (plain * doubt)
            trust = rest / noise
            a = lean * moved - trust * (gap + slope * moved)
            tie, within = lean - trust * slope, trust * spread
            total += weight
            shift += weight * moved
            shift_2 += weight * (variance + moved * moved)
            of_a += weight * a
            a_2 += weight * (within + tie * tie * variance + a * a)
            of_b += weight * (moved - a)
            b_2 += weight * (within + (1 - tie) ** 2 * variance + (moved - a) ** 2)
        if not is_down:
            shift /= total
            moments = count + shift, shift_2 / total - shift**2
            _tell(beliefs, node, _BELOW, moments, (outer, pull), 1 / variance_both)
            continue
        for kind in range(len(splits)):
            seen[nodes[node, DEPTH], kind] += scratch[3, kind] / total * square / (square + rest)
        of_a, of_b = of_a / total, of_b / total
        a, b = centre_a + of_a, count - centre_a + of_b
        known, unaided = (1 / variance_a, mean_a / variance_a), 1 / (1 / outer + variance_b)
        _tell(beliefs, first, _ABOVE, (a, a_2 / total - of_a**2), known, unaided)
        known, unaided = (1 / variance_b, mean_b / variance_b), 1 / (1 / outer + variance_a)
        _tell(beliefs, first + 1, _ABOVE, (b, b_2 / total - of_b**2), known, unaided)
        part = min(max(a / (a + b), 0.0), 1.0) if a + b > 0 else even
        totals[first], totals[first + 1] = part * totals[node], (1 - part) * totals[node]


@subroutine
def _area(nodes: Ints, node: int) -> float:
    return float(
        (nodes[node, BOTTOM] - nodes[node, TOP]) * (nodes[node, RIGHT] - nodes[node, LEFT])
    )


@subroutine
def _combined(beliefs: Floats, node: int, source: int) -> tuple[float, float]:
    """The mean and the variance, by its own measurements and this other source."""
    variance = 1 / (beliefs[_OWN, node] + beliefs[source, node])
    return variance * (beliefs[_OWN + 1, node] + beliefs[source + 1, node]), variance


@subroutine
def _tell(
    beliefs: Floats,
    node: int,
    source: int,
    moments: tuple[float, float],
    known: tuple[float, float],
    unaided: float,
) -> None:
    """Set the belief that, with the `known` one, gives this mean and variance.

    Its precision is at least that of plain sums, `unaided` by any prior, or sweeps could diverge.
    """
    mean, variance = moments
    precision = max(1 / max(variance, 1e-300) - known[0], unaided)
    beliefs[source, node] = precision
    beliefs[source + 1, node] = mean * (precision + known[0]) - known[1]


@kernel
def _weigh_measurements(
    which: Ints, noisy: Floats, scales: Floats, noise: Floats, beliefs: Floats, sites: Floats
) -> None:
    """Trust a measurement less, the more the others contradict it, as heavy tails call for."""
    for each in range(len(which)):
        node = which[each]
        known = beliefs[_OWN, node] + beliefs[_BELOW, node] + beliefs[_ABOVE, node] - sites[0, each]
        pull = beliefs[_OWN + 1, node] + beliefs[_BELOW + 1, node] + beliefs[_ABOVE + 1, node]
        pull -= sites[1, each]
        if known < _FAINTEST * sites[0, each]:
            continue
        gap, doubt = noisy[each] - pull / known, 1 / known
        widest = gap * gap / (2 * (doubt + noise[-1, 0] * scales[each] ** 2))
        total = moved = square = 0.0
        for kind in range(len(noise)):
            both = doubt + noise[kind, 0] * scales[each] ** 2
            weight = noise[kind, 1] * math.exp(widest - gap * gap / (2 * both)) / math.sqrt(both)
            step = gap * doubt / both
            total, moved = total + weight, moved + weight * step
            square += weight * (doubt * (1 - doubt / both) + step * step)
        moved /= total
        precision = max(1 / (square / total - moved**2) - known, 0.05 / scales[each] ** 2)
        sites[0, each] += 0.7 * (precision - sites[0, each])
        sites[1, each] += 0.7 * (
            (pull / known + moved) * (precision + known) - pull - sites[1, each]
        )


@kernel
def _spread_leaves(nodes: Ints, totals: Floats, slopes: Floats, cells: Floats) -> None:
    for node in range(len(nodes)):
        if nodes[node, FIRST_CHILD]:
            continue
        top, left = nodes[node, TOP], nodes[node, LEFT]
        height, width = nodes[node, BOTTOM] - top, nodes[node, RIGHT] - left
        for row in range(height):
            down = 1 + slopes[node, 0] * ((2 * row + 1) / height - 1)
            for column in range(width):
                across = 1 + slopes[node, 1] * ((2 * column + 1) / width - 1)
                cells[top + row, left + column] = totals[node] * down * across / (height * width)


@kernel
def _find_slopes(nodes: Ints, sums: Floats, slopes: Floats) -> None:
    """Along each axis, from -1 to 1: how much fuller a node's far end seems than its mean."""
    for node in range(len(nodes)):
        top, left = nodes[node, TOP], nodes[node, LEFT]
        height, width = nodes[node, BOTTOM] - top, nodes[node, RIGHT] - left
        own = _density(sums, top, left, height, width)
        for axis in range(2):
            down, across = height * (1 - axis), width * axis
            before = _density(sums, top - down, left - across, height, width)
            after = _density(sums, top + down, left + across, height, width)
            # At the domain's edge, the one neighbour's trend is carried on.
            if before < 0:
                before = own * own / after if after > own else 2 * own - max(after, 0.0)
                before = own if after < 0 else before
            if after < 0:
                after = own * own / before if before > own else 2 * own - before
            slopes[node, axis] = (after - before) / (before + 2 * own + after + 1e-12)


@subroutine
def _density(sums: Floats, top: int, left: int, height: int, width: int) -> float:
    """The mean count of a box's cells inside the domain, or -1 if it has none."""
    bottom, right = min(top + height, sums.shape[0] - 1), min(left + width, sums.shape[1] - 1)
    top, left = max(top, 0), max(left, 0)
    if top >= bottom or left >= right:
        return -1.0
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return max(0.0, float(total / ((bottom - top) * (right - left))))
