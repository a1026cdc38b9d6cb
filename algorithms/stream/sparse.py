import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.stream.common.base import StreamAlgorithm, windowed
from dpcomp.algorithms.stream.common.dyadic import tree_totals
from dpcomp.algorithms.stream.common.segments import Segmenter
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise, Stream


@dataclass(frozen=True, kw_only=True)
class Sparse(StreamAlgorithm):
    """Counting in segments (Dwork, Naor, Reingold and Rothblum, Asiacrypt 2015).

    A share of epsilon closes a segment when its noisy count passes a noisy threshold. A record only
    raises counts, so each noise costs half of that share. The rest goes to trees over the closed
    segments: one for the first, one for the next two, then four, and so on. A record is in one.
    """

    name = "sparse"
    summary = "Waits until enough records have arrived, and only then updates its total."
    citation = "Dwork, Naor, Reingold and Rothblum, Asiacrypt 2015"
    nanoseconds_per_step, is_compiled = 120, True

    rho: float = parameter(0.5, "the share of epsilon that closes segments", low=0.01, high=0.99)

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        scale = 2 / budget.spend("segments", self.rho * budget.epsilon)
        segmenter = Segmenter(scale * math.log(len(x) + 1), by_deviation=False, longest=len(x))
        additive, running = AdditiveNoise.paid_from(budget, "trees"), x.cumsum()

        def trial(stream: Stream) -> Floats:
            _, closes = segmenter.cut(x, scale, scale, stream)
            counts, totals = np.diff(running[closes], prepend=0), np.zeros(1)
            while (size := len(totals)) <= len(counts):
                block = np.zeros(size)
                block[: len(counts) - size + 1] = counts[size - 1 : 2 * size - 1]
                (within,) = tree_totals(block, additive, Noise([stream]), is_refined=True)
                totals = np.append(totals, totals[-1] + within)
            return totals.take(closes.cumsum())

        return windowed(np.stack([*map(trial, noise)]), window)
