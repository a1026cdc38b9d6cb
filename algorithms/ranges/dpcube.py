from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.blocks import block_totals, spread_blocks
from dpcomp.algorithms.ranges.common.groups import release_groups
from dpcomp.algorithms.ranges.common.queries import Workload, running_sums
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Noise

# On periodic data each cut peels off one block, so time grows with the square of this.
MAX_BLOCKS_ALONG_AXIS = 2**15


@dataclass(frozen=True, kw_only=True)
class DPCube(RangeAlgorithm):
    """DPCube (Xiao, Xiong, Fan, Goryczka and Li, Transactions on Data Privacy 2014).

    A share of epsilon measures fixed blocks, and the regions depend on those noisy totals
    alone. The rest measures the regions, with fresh noise. A record lies in one block and one
    region. This is DPBench's variant: it starts from blocks, and keeps only the regions' totals.
    """

    name = "dpcube"
    summary = "Measures coarse blocks, cuts the domain where they differ, and measures the regions."
    citation = "Xiao, Xiong, Fan, Goryczka and Li, Transactions on Data Privacy 2014"
    nanoseconds_per_cell = 50
    is_compiled = True

    side: int = parameter(11, "cells along a block's side", low=1, high=2**20)
    rho: float = parameter(0.5, "the blocks' share of epsilon", low=0.01, high=0.99)

    def declines(self, workload: Workload) -> str | None:
        if max(workload.shape) > (most := self.side * MAX_BLOCKS_ALONG_AXIS):
            return f"with this side it takes {most:,} cells along an axis at most"
        return super().declines(workload)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        first = budget.spend("blocks", self.rho * budget.epsilon)
        second = budget.spend_rest("regions")
        totals = block_totals(x, self.side)
        estimates = []
        for stream in noise:
            smooth = spread_blocks(stream.measure(totals, 1 / first), self.side, x.shape)
            grid = smooth.reshape(len(x), -1)
            regions = np.empty(grid.shape, dtype=np.int64)
            waiting = np.empty((x.size, 4), int)
            _cut_into_regions(running_sums(grid, 2), self.side, 1 / second, regions, waiting)
            estimates.append(release_groups(x, regions, second, stream))
        return np.stack(estimates)


@kernel
def _cut_into_regions(
    sums: Floats, side: int, least_gain: float, regions: Ints, waiting: Ints
) -> None:
    """Number each cell's region. `waiting` is a stack of the regions still to be looked at."""
    _push(waiting[0], 0, regions.shape[0], 0, regions.shape[1])
    stacked, region = 1, 0
    while stacked:
        stacked -= 1
        box = waiting[stacked]
        top, bottom, left, right = box[0], box[1], box[2], box[3]
        between_rows = bottom - top > right - left
        first, end = (top, bottom) if between_rows else (left, right)
        breadth = right - left if between_rows else bottom - top
        total = _sum(sums, top, bottom, left, right)
        best, most = 0, least_gain
        # The gain is convex within a block, so the best cut lies between two.
        for cut in range(first + side, end, side):
            before = _sum(
                sums, top, cut if between_rows else bottom, left, right if between_rows else cut
            )
            near, far = (cut - first) * breadth, (end - cut) * breadth
            # The fall in squared error, in a form that large counts do not cancel away.
            gain = (before / near - (total - before) / far) ** 2 * near * far / (near + far)
            if gain > most:
                best, most = cut, gain
        if not best:
            for row in range(top, bottom):
                for column in range(left, right):
                    regions[row, column] = region
            region += 1
            continue
        _push(waiting[stacked + 1], top, bottom, left, right)
        waiting[stacked, 1 if between_rows else 3] = best
        waiting[stacked + 1, 0 if between_rows else 2] = best
        stacked += 2


@subroutine
def _sum(sums: Floats, top: int, bottom: int, left: int, right: int) -> float:
    return float(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])


@subroutine
def _push(box: Ints, top: int, bottom: int, left: int, right: int) -> None:
    box[0], box[1], box[2], box[3] = top, bottom, left, right
