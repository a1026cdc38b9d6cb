import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import PublicCountAlgorithm
from dpcomp.algorithms.ranges.common.multiplicative import Weights
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise, Stream

# DPBench's tuning: rounds by epsilon times records, for each number of dimensions.
_TUNED_ROUNDS = {
    1: {10: 2, 100: 4, 1e3: 8, 1e4: 12, 1e5: 60, 1e6: 80, 1e7: 140},
    2: {1e3: 12, 5e3: 32, 1e4: 32, 1e5: 60, 5e5: 120, 1e6: 140},
}
_TYPICAL_TUNED_ROUNDS = 80


@dataclass(frozen=True, kw_only=True)
class _MultiplicativeWeights(PublicCountAlgorithm):
    is_compiled = True

    sweeps: int = parameter(100, "passes over the measurements in each round", low=1, high=1000)

    @abstractmethod
    def _rounds(self, signal: float, dimensions: int) -> int:
        """`signal` is epsilon times the number of records."""

    def _seconds(self, workload: Workload, rounds: int) -> float:
        cells = math.prod(workload.shape)
        update = 4e-8 + 1e-10 * min(cells, rounds ** len(workload.shape) / 4)
        each_round = 1e-4 + 1e-8 * (cells + 2 * len(workload.listed))
        return float(rounds * each_round + self.sweeps * rounds**2 / 2 * update)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        counts = self.record_counts(x, budget, noise)
        selecting = budget.spend("selection", budget.remaining / 2)
        measuring = budget.spend_rest("measurement")
        queries = workload.listed
        truth = queries.answer(x)
        estimates = [
            self._trial(truth, queries, count, selecting, measuring, stream)
            for count, stream in zip(counts, noise, strict=True)
        ]
        return np.stack(estimates)

    def _trial(
        self,
        truth: Floats,
        queries: Workload,
        count: float,
        selecting: float,
        measuring: float,
        stream: Stream,
    ) -> Floats:
        if not count:
            return np.zeros(queries.shape)
        signal = (selecting + measuring) * count
        rounds = min(self._rounds(signal, len(queries.shape)), len(queries))
        weights = Weights(queries.shape, rounds)
        unchosen = np.arange(len(queries))
        for _ in range(rounds):
            errors = np.abs(truth - count * queries.answer_from(weights.running_sums()))
            place = stream.pick(errors[unchosen] * (selecting / (2 * rounds)))
            query, unchosen = unchosen[place], np.delete(unchosen, place)
            measured = float(stream.measure(truth[query], rounds / measuring))
            weights.add(queries.lo[query], queries.hi[query], measured / count)
            weights.sweep(self.sweeps)
        return count * weights.cell_shares()


@dataclass(frozen=True, kw_only=True)
class Mwem(_MultiplicativeWeights):
    """Multiplicative weights, exponential mechanism (Hardt, Ligett and McSherry, NIPS 2012).

    The record count is public unless `strict` pays for it. Half of the rest selects a query in each
    round, by its error, and half measures it. A record changes an error or an answer by one at
    most, and the rounds share each half equally. The updates are post-processing.
    """

    name = "mwem"
    summary = "Measures the worst-answered query, adjusts its estimate, and repeats."
    citation = "Hardt, Ligett and McSherry, NIPS 2012"
    large_domain_factor = 1.5

    rounds: int = parameter(10, "queries to measure", low=1, high=1000)

    def seconds_per_trial(self, workload: Workload) -> float:
        return self._seconds(workload, self.rounds)

    def _rounds(self, signal: float, dimensions: int) -> int:
        return self.rounds


@dataclass(frozen=True, kw_only=True)
class MwemStar(_MultiplicativeWeights):
    """MWEM*, with the rounds that DPBench tuned (Hay et al., SIGMOD 2016).

    The rounds depend on epsilon and the record count alone, which is public unless `strict` pays
    for it. Epsilon is then spent as in `Mwem`, and is private for the same reason.
    """

    name = "mwem-star"
    summary = "MWEM with more rounds when there are more records or more epsilon."
    citation = "Hay, Machanavajjhala, Miklau, Chen and Zhang, SIGMOD 2016"
    large_domain_factor = 3

    def seconds_per_trial(self, workload: Workload) -> float:
        return self._seconds(workload, _TYPICAL_TUNED_ROUNDS)

    def _rounds(self, signal: float, dimensions: int) -> int:
        knots = _TUNED_ROUNDS[dimensions]
        return int(np.interp(signal, list(knots), list(knots.values())))
