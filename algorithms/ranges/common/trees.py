"""Complete trees over a domain, one array per level, and least-squares inference on them."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from dpcomp.algorithms.ranges.common.queries import Shape
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


def height(cells: int, branching: int) -> int:
    """The least h for which branching**h >= cells, free of floating-point logarithms."""
    return next(h for h in itertools.count() if branching**h >= cells)


def pad(x: Floats, branching: int) -> Floats:
    """Append empty cells until each side is a power of `branching`."""
    padded = np.zeros([branching ** height(side, branching) for side in x.shape])
    padded[tuple(map(slice, x.shape))] = x
    return padded


def crop(estimates: Floats, shape: Shape) -> Floats:
    return estimates[(slice(None), *map(slice, shape))]


def release_tree(
    x: Floats, branching: int, levels: Sequence[AdditiveNoise], noise: Noise
) -> Floats:
    """Measure a tree's levels and return the least-squares estimate of its leaves.

    `levels` has the noise of each measured level, from the leaves up. A record lies in one node of
    each level, so the release costs their sum. An axis that is down to one node stays so.
    Inference is the two-pass method of Hay, Rastogi, Miklau and Suciu (PVLDB 2010).
    """
    counts = pad(x, branching)
    estimate = levels[0].measure(noise, counts)
    variance = levels[0].precision ** -2
    below = []
    for above in levels[1:]:
        fan_out = tuple(min(side, branching) for side in counts.shape)
        counts = _sum_children(counts, fan_out)
        children = _sum_children(estimate, fan_out)
        below.append((estimate, children, fan_out))
        children_variance = variance * math.prod(fan_out)
        variance = 1 / (above.precision**2 + 1 / children_variance)
        measured = above.measure(noise, counts)
        estimate = variance * (measured * above.precision**2 + children / children_variance)
    for level, children, fan_out in reversed(below):
        correction = (estimate - children) / math.prod(fan_out)
        for axis, repeats in enumerate(fan_out, start=1):
            correction = correction.repeat(repeats, axis=axis)
        estimate = level + correction
    return crop(estimate, x.shape)


def _sum_children(level: Floats, fan_out: Shape) -> Floats:
    for axis, children in enumerate(fan_out, start=-len(fan_out)):
        level = np.add.reduceat(level, np.arange(0, level.shape[axis], children), axis=axis)
    return level
