import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.compiled import kernel
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.curve import Curve, curve_length, curve_through
from dpcomp.algorithms.ranges.common.deviations import window_deviations
from dpcomp.algorithms.ranges.common.greedy_tree import greedy_tree
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.accountant import ROUNDING, Loss, PrivacyError
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Flags, Floats, Ints, Noise, Stream
from dpcomp.privacy.tape import Step

MAX_PADDED_CELLS = 2**20


@dataclass(frozen=True, kw_only=True)
class Dawa(RangeAlgorithm):
    """Data- and workload-aware partitioning (Li, Hay and Miklau, PVLDB 2014).

    A share of epsilon, ε1, picks the partition of least noisy cost, and the costs stay
    hidden. A record lies in one bucket of every partition. It moves the cost of the winner's, of L
    cells, by at most 2(1 - 1/L), and of any rival's by at most 2(1 - 1/n). Shifting that one
    bucket's noise by the sum keeps the winner, so a scale of that sum over ε1 hides the record.
    The rest of epsilon goes to GreedyH on the buckets' totals.
    """

    name = "dawa"
    summary = "Merges runs of similar cells, then measures a tree over them fitted to the workload."
    citation = "Li, Hay and Miklau, PVLDB 2014"
    nanoseconds_per_cell = 900
    is_compiled = True

    rho: float = parameter(0.25, "the partition's share of epsilon", low=0.01, high=0.99)

    def declines(self, workload: Workload) -> str | None:
        if (padded := curve_length(workload.shape)) > MAX_PADDED_CELLS:
            return (
                f"it pads this domain to {padded:,} cells, and takes {MAX_PADDED_CELLS:,} at most"
            )
        return super().declines(workload)

    def seconds_per_trial(self, workload: Workload) -> float:
        # A query is followed along its outline, which in 1D is two points.
        outlines = len(workload.listed) * (1 if len(workload.shape) == 1 else sum(workload.shape))
        return 1e-9 * (self.nanoseconds_per_cell * curve_length(workload.shape) + 15 * outlines)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        first = budget.spend("partition", self._share(x.ndim) * budget.epsilon)
        second = budget.spend_rest("tree")
        curve = curve_through(x.shape)
        line = curve.lay_out(x)
        deviations = window_deviations(line)
        estimates = []
        for stream in noise:
            edges = self._partition(deviations, first, second, stream)
            measured = greedy_tree(workload.listed, edges).release(line, second, stream)
            estimates.append(self._cells(curve, measured, edges))
        return np.stack(estimates)

    def _cells(self, curve: Curve, line: Floats, edges: Ints) -> Floats:
        return curve.gather(line, edges)

    def _share(self, dimensions: int) -> float:
        return self.rho

    def _bucket_price(self, first: float, second: float) -> float:
        return 1 / second

    def _partition(self, deviations: Floats, first: float, second: float, stream: Stream) -> Ints:
        rule = _CheapestPartition(self._bucket_price(first, second))
        return stream.decide(deviations, 2 * _half_sensitivity(deviations) / first, rule)


@dataclass(frozen=True, kw_only=True)
class DawaPenalised(Dawa):
    """DAWA (Li, Hay and Miklau, PVLDB 2014) with a higher price on each bucket.

    Many small buckets offer many chances of lucky noise, so DAWA cuts too often. A constant on
    every bucket's cost offsets that. It does not depend on the data, so epsilon is spent as in
    `Dawa`, and is private for the same reason.
    """

    name = "dawa-penalised"
    summary = "DAWA with a price on each run, so that noise alone seldom splits one."
    citation = "DPComp's variant of Li, Hay and Miklau, PVLDB 2014"

    penalty: float = parameter(
        8.0, "a bucket's extra cost, times the partition's ε", low=0, high=1e6
    )

    def _bucket_price(self, first: float, second: float) -> float:
        return 1 / second + self.penalty / first


@dataclass(frozen=True, kw_only=True)
class DawaDPBench(Dawa):
    """DAWA (Li, Hay and Miklau, PVLDB 2014) as DPBench's code has it. It is NOT private.

    The partition's noise is half of what `Dawa`'s argument needs, single cells get none, and a
    floor at zero keeps noise from making up for a record. In 2D the output is cut to whole
    numbers, and what falls on padding is lost.
    """

    name = "dawa-dpbench"
    summary = "DAWA as DPBench ran it, with too little noise to be private."
    guarantee = Guarantee.NONE

    rho: float = parameter(
        0.5, "the partition's share of epsilon, halved in 2D", low=0.01, high=0.99
    )

    def _cells(self, curve: Curve, line: Floats, edges: Ints) -> Floats:
        cells = line[curve.place_of_cell]
        return np.trunc(cells) if cells.ndim == 2 else cells

    def _share(self, dimensions: int) -> float:
        return self.rho / dimensions

    def _partition(self, deviations: Floats, first: float, second: float, stream: Stream) -> Ints:
        costs = stream.measure(deviations, _half_sensitivity(deviations) / first)
        np.maximum(costs, 0, out=costs)
        costs[0] = 0
        return cheapest_partition(costs, 1 / second)


def _half_sensitivity(deviations: Floats) -> Floats:
    powers, cells = deviations.shape
    return np.asarray(2 - 0.5 ** np.arange(powers)[:, None] - 1 / cells)


@dataclass(frozen=True)
class _CheapestPartition:
    price: float

    def __call__(self, costs: Floats) -> Ints:
        return cheapest_partition(costs, self.price)

    def loss(self, step: Step, other: Floats) -> Loss:
        """For the audit, `Dawa`'s argument: how far one bucket's noise must shift to still win."""
        change = other - step.values
        powers, lasts = np.nonzero(np.abs(change) > ROUNDING)
        if not len(lasts):
            return Loss()
        if (lasts - 2**powers >= (shared_cell := lasts.min())).any():
            return Loss(math.inf)
        edges = self(step.result)
        start, stop = edges[edges <= shared_cell][-1], edges[edges > shared_cell][0]
        bucket = int(stop - start).bit_length() - 1, stop - 1
        shift = change[bucket] - min(change.min(), 0)
        shifted = step.result + change
        shifted[bucket] -= shift
        if not np.array_equal(self(shifted), edges):
            raise PrivacyError(f"cannot keep its partition by one bucket's noise, at {step.line}")
        return Loss(float(shift / np.broadcast_to(step.frame, change.shape)[bucket]))


def cheapest_partition(costs: Floats, price: float) -> Ints:
    """The edges of the best buckets. `costs[k, i]` is for the 2^k cells that end with cell i."""
    cells = costs.shape[1]
    is_edge = np.zeros(cells + 1, dtype=np.bool_)
    _find_cheapest_partition(costs, price, np.zeros(cells + 1), np.zeros(cells + 1, int), is_edge)
    return np.flatnonzero(is_edge)


@kernel
def _find_cheapest_partition(
    costs: Floats, price: float, least: Floats, last_width: Ints, is_edge: Flags
) -> None:
    for end in range(1, len(least)):
        best = np.inf
        for power in range(len(costs)):
            width = 1 << power
            if width > end:
                break
            cost = least[end - width] + costs[power, end - 1]
            # A tie goes to the longer bucket.
            if cost <= best:
                best, last_width[end] = cost, width
        least[end] = best + price
    edge = len(least) - 1
    is_edge[edge] = True
    while edge:
        edge -= last_width[edge]
        is_edge[edge] = True
