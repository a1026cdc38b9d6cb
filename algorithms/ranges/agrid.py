import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import PublicCountAlgorithm
from dpcomp.algorithms.ranges.common.blocks import block_totals, whole
from dpcomp.algorithms.ranges.common.queries import Shape, Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream

_LEAST_BLOCKS_PER_SIDE = 10


@dataclass(frozen=True, kw_only=True)
class AGrid(PublicCountAlgorithm):
    """The adaptive grid (Qardaji, Yang and Li, ICDE 2013).

    The coarse grid's size depends on the record count, which is public unless `strict` pays for
    it. A share `alpha` of the rest goes to its blocks, and the remainder to sub-blocks whose size
    depends only on those noisy totals. A record lies in one block and one sub-block.
    """

    name = "agrid"
    summary = "Measures a coarse grid, then a finer one wherever it finds many records."
    citation = "Qardaji, Yang and Li, ICDE 2013"
    dimensions = (2,)
    nanoseconds_per_cell = 70

    alpha: float = parameter(0.5, "the coarse grid's share of epsilon", low=0.01, high=0.99)
    c: float = parameter(10.0, "larger values make the first grid coarser", low=1e-3, high=1e6)
    c2: float = parameter(5.0, "larger values make the second grid coarser", low=1e-3, high=1e6)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        counts = self.record_counts(x, budget, noise)
        coarse = budget.spend("blocks", self.alpha * budget.remaining)
        fine = budget.spend_rest("sub-blocks")
        estimates = [
            self._trial(x, count, coarse, fine, stream)
            for count, stream in zip(counts, noise, strict=True)
        ]
        return np.stack(estimates)

    def _trial(self, x: Floats, count: float, coarse: float, fine: float, stream: Stream) -> Floats:
        per_side = max(_LEAST_BLOCKS_PER_SIDE, int(math.sqrt((coarse + fine) * count / self.c) / 4))
        side = whole(math.sqrt(x.size) / per_side)
        totals = stream.measure(block_totals(x, side), 1 / coarse)

        cuts = np.sqrt(totals.clip(min=0) * fine / self.c2).clip(min=1) // 1
        part_of_cell, parts = _subdivide(x.shape, side, cuts)
        block_of_part = np.repeat(np.arange(parts.size), parts)
        part_totals = stream.measure(np.bincount(part_of_cell, x.ravel()), 1 / fine)

        # Weigh a block's own measurement against the sum of its parts by their precision.
        weight = coarse**2 * parts / (coarse**2 * parts + fine**2)
        shortfall = totals.ravel() - np.bincount(block_of_part, part_totals)
        part_totals += (weight * shortfall / parts)[block_of_part]
        return (part_totals / np.bincount(part_of_cell))[part_of_cell].reshape(x.shape)


def _subdivide(shape: Shape, side: int, cuts: Floats) -> tuple[Ints, Ints]:
    """Cut each block about `cuts` times along both axes.

    Returns each cell's sub-block, numbered block by block, and how many each block has.
    """
    block_row, row = np.divmod(np.arange(shape[0]), side)
    block_column, column = np.divmod(np.arange(shape[1]), side)
    heights, widths = np.bincount(block_row)[:, None], np.bincount(block_column)
    part_side = (np.sqrt(heights * widths) / cuts).clip(min=1).astype(np.int64)
    across = -(-widths // part_side)
    parts = (-(-heights // part_side) * across).ravel()

    block = block_row[:, None] * len(widths) + block_column
    cell_side = part_side.take(block)
    within = row[:, None] // cell_side * across.take(block) + column // cell_side
    return ((np.cumsum(parts) - parts)[block] + within).ravel(), parts
