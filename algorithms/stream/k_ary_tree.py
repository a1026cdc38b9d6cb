import itertools
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class KAryTree(StreamAlgorithm):
    """A wide tree with subtraction (Andersson, Pagh, Steiner and Torkamani, FORC 2025).

    A record lies in one interval of each of h lengths, which share epsilon equally. A total goes to
    the nearest end of a long interval, and then adds or takes away shorter ones. Later counts
    cancel in that, so an answer is the true total plus noise that could be drawn beforehand.
    """

    name = "k-ary-tree"
    summary = "Measures a wide tree of intervals, and both adds and subtracts them."
    citation = "Andersson, Pagh, Steiner and Torkamani, FORC 2025"
    nanoseconds_per_step = 80

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        (branching, height), additive = tree_shape(len(x)), AdditiveNoise.paid_from(budget, "tree")
        ends, totals = np.arange(1, len(x) + 1), np.zeros((len(noise), len(x)))
        for _ in range(height):
            groups = np.pad(x, (0, -len(x) % branching)).reshape(-1, branching)
            running = np.pad(
                additive.measure(noise, groups.ravel(), height).cumsum(1), [(0, 0), (1, 0)]
            )
            x, nearest = groups.sum(axis=1), (ends + branching // 2) // branching
            totals += running[:, ends] - running[:, nearest * branching]
            ends = nearest
        return windowed(totals, window)


def tree_shape(steps: int) -> tuple[int, int]:
    """The odd branching k and the height h that reach all steps, with the least variance."""

    def narrowest(height: int) -> int:
        root = int((2 * steps + 1) ** (1 / height)) | 1
        return next(k for k in itertools.count(max(3, root), 2) if k**height > 2 * steps)

    shapes = [(narrowest(height), height) for height in range(1, steps.bit_length() + 1)]
    return min(shapes, key=lambda shape: (shape[0] - 1 / shape[0]) * shape[1] ** 3)
