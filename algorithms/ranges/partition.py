from dataclasses import dataclass

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.blocks import block_totals, spread_blocks
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Partition(RangeAlgorithm):
    """PARTITION, from the DPComp demonstration (Hay et al., SIGMOD 2016).

    All of epsilon goes to the block totals. Blocks are fixed beforehand and disjoint, so one
    record changes one total by one.
    """

    name = "partition"
    summary = "Adds noise to blocks of neighbouring cells, and spreads each block evenly."
    citation = "Hay et al., DPComp demonstration, SIGMOD 2016"
    dimensions = (1,)
    nanoseconds_per_cell = 10

    width: int = parameter(4, "cells in a block", low=1, high=2**20)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        totals = noise.measure(block_totals(x, self.width), 1 / budget.spend_rest("blocks"))
        return spread_blocks(totals, self.width, x.shape)
