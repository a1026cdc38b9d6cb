import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import PublicCountAlgorithm
from dpcomp.algorithms.ranges.common.blocks import block_totals, spread_blocks, whole
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class UGrid(PublicCountAlgorithm):
    """The uniform grid (Qardaji, Yang and Li, ICDE 2013).

    The grid's size depends on the record count, which is public unless `strict` pays for it. The
    rest of epsilon goes to the block totals, of which one record changes one by one.
    """

    name = "ugrid"
    summary = "Measures one even grid, finer when there are more records."
    citation = "Qardaji, Yang and Li, ICDE 2013"
    dimensions = (2,)

    c: float = parameter(10.0, "records times epsilon to a block", low=1e-3, high=1e6)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        counts = self.record_counts(x, budget, noise)
        epsilon = budget.spend_rest("blocks")
        estimates = []
        for count, stream in zip(counts, noise, strict=True):
            side = math.sqrt(self.c * x.size / (epsilon * count)) if count else math.inf
            side = whole(min(side, max(x.shape)))
            totals = stream.measure(block_totals(x, side), 1 / epsilon)
            estimates.append(spread_blocks(totals, side, x.shape))
        return np.stack(estimates)
