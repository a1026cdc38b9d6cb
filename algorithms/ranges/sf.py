import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import PublicCountAlgorithm
from dpcomp.algorithms.ranges.common.inference import infer_nodes
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.segmentation import errors_up_to, least_errors
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Flags, Floats, Ints, Noise, Stream

# The table of least errors has an entry for each number of buckets and each cell.
MAX_TABLE_ENTRIES = 2**24


@dataclass(frozen=True, kw_only=True)
class StructureFirst(PublicCountAlgorithm):
    """StructureFirst (Xu, Zhang, Xiao, Yang, Yu and Winslett, VLDB Journal 2013).

    Counts are capped at F, a multiple of the mean count, so a record changes a squared error by
    2F + 1 at most. F depends on the record count, which is public unless `strict` pays for it. One
    part of the rest picks the buckets' boundaries by the exponential mechanism, in equal shares.
    The other measures a binary tree in each bucket, and a record lies in one node of each level.
    """

    name = "sf"
    summary = "Chooses buckets of similar cells, then measures a tree within each."
    citation = "Xu, Zhang, Xiao, Yang, Yu and Winslett, VLDB Journal 2013"
    dimensions = (1,)
    is_compiled = True

    width: int = parameter(10, "cells in a bucket, on average", low=1, high=2**20)
    cap: float = parameter(10_000.0, "the cap on a count, in mean counts", low=1e-3, high=1e9)

    def declines(self, workload: Workload) -> str | None:
        cells = workload.shape[0]
        if len(workload.shape) == 1 and cells * self._buckets(cells) > MAX_TABLE_ENTRIES:
            most = self.width * math.isqrt(MAX_TABLE_ENTRIES // self.width)
            return (
                f"its table grows with the square of the cells, so it takes about {most:,} at most"
            )
        return super().declines(workload)

    def seconds_per_trial(self, workload: Workload) -> float:
        return 5e-4 + 3e-7 * workload.shape[0] + 2e-9 * workload.shape[0] ** 2

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        counts = self.record_counts(x, budget, noise)
        epsilon = budget.spend_rest("boundaries and trees")
        estimates = []
        for count, stream in zip(counts, noise, strict=True):
            share = Budget(epsilon)
            edges = self._boundaries(x, self.cap * count / len(x), share, stream)
            estimates.append(self._release_trees(x, edges, share.spend_rest("trees"), stream))
        return np.stack(estimates)

    def _buckets(self, cells: int) -> int:
        return -(-cells // self.width)

    def _boundaries(self, x: Floats, cap: float, budget: Budget, stream: Stream) -> Ints:
        buckets = self._buckets(len(x))
        edges = np.append(np.arange(buckets), len(x))
        if buckets == 1:
            return edges
        epsilon = budget.spend("boundaries", _boundary_share(len(x), buckets, cap, budget.epsilon))
        capped = np.minimum(x, cap)
        table = least_errors(capped, buckets - 1)
        for before in range(buckets - 1, 0, -1):
            end = edges[before + 1]
            # From here on there are only as many cells as buckets.
            if end == before + 1:
                break
            errors = table[before, before:end] + errors_up_to(capped, end)[before:]
            edges[before] += stream.pick(-epsilon / (2 * buckets * (2 * cap + 1)) * errors)
        return edges

    def _release_trees(self, x: Floats, edges: Ints, epsilon: float, stream: Stream) -> Floats:
        """H in every bucket at once. Each tree is a heap, padded to a power of two."""
        widths = np.diff(edges)
        levels = _bit_length(widths - 1) + 1
        sizes = 2**levels - 1
        bucket = np.arange(len(widths)).repeat(sizes)
        root = (sizes.cumsum() - sizes)[bucket]
        number = np.arange(len(bucket)) - root + 1
        span = 2 ** (levels[bucket] - _bit_length(number))
        starts = edges[bucket] + number * span - (sizes[bucket] + 1) // 2
        ends = edges[bucket + 1]

        sums = np.concatenate([[0], x.cumsum()])
        counts = sums[np.minimum(starts + span, ends)] - sums[np.minimum(starts, ends)]
        is_real, is_leaf = starts < ends, span == 1
        noised = self._noised(is_real, is_leaf, starts, widths[bucket])
        counts[noised] = stream.measure(counts[noised], levels[bucket[noised]] / epsilon)
        parents = np.where(number > 1, root + number // 2 - 1, -1)
        return infer_nodes(parents, counts, np.ones(len(counts))).compress(is_real & is_leaf)

    def _noised(self, is_real: Flags, is_leaf: Flags, starts: Ints, widths: Ints) -> Flags:
        return is_real


@dataclass(frozen=True, kw_only=True)
class StructureFirstDPBench(StructureFirst):
    """StructureFirst (Xu et al., VLDB Journal 2013) as DPBench's code has it. It is NOT private.

    It divides epsilon as `StructureFirst` does. But its test for padding compares a node's place in
    the whole domain with its bucket's width, so most inner nodes are used without noise.
    """

    name = "sf-dpbench"
    summary = "StructureFirst as DPBench ran it, which uses true counts and is not private."
    guarantee = Guarantee.NONE

    def _noised(self, is_real: Flags, is_leaf: Flags, starts: Ints, widths: Ints) -> Flags:
        return is_real & (is_leaf | (starts < widths))


def _boundary_share(cells: int, buckets: int, cap: float, epsilon: float) -> float:
    """The paper's choice of epsilon for the boundaries, among twentieths."""
    options = epsilon * np.arange(1, 20) / 20
    reach = (buckets - 1) * (2 * cap + 1)
    with np.errstate(divide="ignore"):
        structure = 8 * reach**2 / (options * (8 * reach - options * cells * cap**2))
    return float(options[np.argmin(structure + 2 * buckets / (epsilon - options) ** 2)])


def _bit_length(values: Ints) -> Ints:
    return np.asarray(np.frexp(values)[1], dtype=np.int64)
