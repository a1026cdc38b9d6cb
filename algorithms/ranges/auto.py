import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.halving_tree import HalvingTree
from dpcomp.algorithms.ranges.common.queries import Workload, running_sums
from dpcomp.algorithms.ranges.common.tree_smoothing import smoothed
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream

# All were tuned on the groups that `benchmarks/auto.py` names. The keys 1 and 2 are dimensions.
_FIRST_SHARE_TIMES_DEPTH, _SCOUTING_SHARE = {1: 3.9, 2: 3.0}, 0.1
_HALVINGS_PER_DOUBLING, _THRIFT = {1: 1.2, 2: 1.75}, {1: 1.0, 2: 1.6}
_HALVINGS_PER_ROUND = {"laplace": 4.5, "gaussian": 2.2}
# In scales of the noise.
_FEWEST_TO_CUT, _OPTIMISM, _FEW = 3.3, 0.4, 10
_MOST_UNEVENNESS, _SHARE_FOR_TOTAL, _LEAST_ROUGHNESS = 2.3, 0.8, 0.1
_ROOT = np.zeros(1, np.int64)


@dataclass(frozen=True, kw_only=True)
class Auto(RangeAlgorithm):
    """A tree that grows where its own noisy counts are high (DPComp; see docs/auto.md).

    Each round measures disjoint boxes. Earlier noisy counts decide how finely a box is cut
    next, and what share of its remaining budget that costs. A record lies in one box of each round,
    and the shares on its path add up to one whatever was seen, so it loses at most epsilon. Nothing
    else reads the data, and the estimate is post-processing.
    """

    name = "auto"
    summary = "Looks closer wherever it finds records, then smooths away what is only noise."
    citation = "DPComp, 2026"
    is_compiled = True
    nanoseconds_per_cell = 600

    def seconds_per_trial(self, workload: Workload) -> float:
        return 5e-4 + super().seconds_per_trial(workload)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        growth = _Growth(AdditiveNoise.paid_from(budget, "tree"), workload, x)
        trees = map(growth.measured, noise)
        return np.stack([smoothed(tree, is_gaussian=growth.noise.is_gaussian) for tree in trees])


@dataclass(frozen=True, kw_only=True)
class AutoGaussian(Auto):
    """`auto` with Gaussian noise (DPComp; see docs/auto.md).

    The shares of ρ on a record's path add up to one. They depend on earlier noisy counts, which
    zCDP allows (Feldman and Zrnic, NeurIPS 2021).
    """

    name = "auto-gaussian"
    summary = "Looks closer wherever it finds records, with Gaussian noise."
    guarantee = Guarantee.ZCDP


class _Growth:
    """Where to measure, and with what share of the budget. Only `_measure` sees the data."""

    def __init__(self, noise: AdditiveNoise, workload: Workload, x: Floats) -> None:
        self.noise, self._shape, self._sums = noise, x.shape, running_sums(x, x.ndim)
        some = workload.take(np.linspace(0, len(workload) - 1, 101).astype(np.int64))
        # Boxes larger than a usual query help only to find the records.
        self._useful = math.log2(np.median((some.hi - some.lo + 1).prod(axis=1))) + 1
        self._per_round = _HALVINGS_PER_ROUND["gaussian" if noise.is_gaussian else "laplace"]

    def measured(self, stream: Stream) -> HalvingTree:
        tree, (halvings, share) = HalvingTree(self._shape), self._first_round()
        boxes, _ = tree.halve(_ROOT, np.array([halvings]))
        noisy, scales = self._measure(tree, boxes, np.full(len(boxes), share), stream)
        unspent = np.full(len(boxes), 1 - share)
        unevenness = self._unevenness(tree.cells_in(boxes), noisy, scales[0])
        signal = max(noisy.mean() / scales[0], 1)
        if share < 1 and unevenness < _MOST_UNEVENNESS and signal < _FEW:
            # With nothing to find, the total is most of the error.
            self._measure(tree, _ROOT, _SHARE_FOR_TOTAL * unspent[:1], stream)
            unspent *= 1 - _SHARE_FOR_TOTAL
        # Data that is nearly even at a large scale gains less from fine cuts.
        roughness = min(max(math.sqrt(1.5 * unevenness) / signal, _LEAST_ROUGHNESS), 1)
        while (is_open := unspent > 0).any():
            hoped = roughness * (noisy + _OPTIMISM * scales)[is_open]
            boxes, unspent = boxes[is_open], unspent[is_open]
            halvings_of, shares = self._next_round(hoped, tree.room_in(boxes), unspent)
            boxes, parents = tree.halve(boxes, halvings_of)
            noisy, scales = self._measure(tree, boxes, shares[parents], stream)
            unspent = (unspent - shares)[parents]
        return tree

    def _measure(
        self, tree: HalvingTree, boxes: Ints, shares: Floats, stream: Stream
    ) -> tuple[Floats, Floats]:
        """The boxes' noisy counts and their noise's scales, which the tree keeps too."""
        ranges, scales = tree.ranges(boxes), self._scales(shares)
        stream = stream.over(ranges)
        measure = stream.measure_gaussian if self.noise.is_gaussian else stream.measure
        noisy = measure(ranges.answer_from(self._sums), scales)
        tree.measurements.append((boxes, noisy, scales))
        return noisy, scales

    def _first_round(self) -> tuple[int, float]:
        depth = sum(math.ceil(math.log2(side)) for side in self._shape)
        halvings = 2 + len(self._shape)
        if depth <= halvings + 2:
            return depth, 1.0
        is_useful = self._useful > max(depth - halvings - 2, self._per_round)
        share = _FIRST_SHARE_TIMES_DEPTH[len(self._shape)] / depth
        return halvings, share if is_useful else _SCOUTING_SHARE

    def _unevenness(self, cells: Ints, noisy: Floats, scale: float) -> float:
        """The variance about an even spread, over that which the noise alone would give."""
        gaps = noisy - noisy.sum() * cells / cells.sum()
        variance = self.noise.variance * (self.noise.precision * scale) ** 2
        return float(gaps @ gaps / max(1, len(gaps) - 1) / variance)

    def _next_round(self, counts: Floats, room: Ints, unspent: Floats) -> tuple[Ints, Floats]:
        """How often to halve each box, and the share of the budget for its parts."""
        signal = np.maximum(counts / self._scales(unspent) / _FEWEST_TO_CUT, 1)
        wanted = np.minimum(_HALVINGS_PER_DOUBLING[len(self._shape)] * np.log2(signal), room)
        skipped = np.clip(room - self._useful, 0, wanted)
        rounds = np.maximum(np.ceil((wanted - skipped) / self._per_round), 1)
        halvings = np.round(skipped + (wanted - skipped) / rounds).astype(np.int64)
        return halvings, unspent / rounds ** _THRIFT[len(self._shape)]

    def _scales(self, shares: Floats) -> Floats:
        return np.asarray(1 / (self.noise.precision * shares ** (1 / self.noise.norm)))
