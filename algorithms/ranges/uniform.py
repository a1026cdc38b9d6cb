from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise


@dataclass(frozen=True, kw_only=True)
class Uniform(RangeAlgorithm):
    """DPBench's baseline (Hay, Machanavajjhala, Miklau, Chen and Zhang, SIGMOD 2016).

    All of epsilon goes to the total, which one record changes by one. Spreading the noisy total
    is post-processing.
    """

    name = "uniform"
    summary = "Spreads one noisy total evenly, ignoring the data's shape."
    citation = "Hay, Machanavajjhala, Miklau, Chen and Zhang, SIGMOD 2016"
    nanoseconds_per_cell = 2

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        totals = noise.measure(x.sum(), 1 / budget.spend_rest("total"))
        return np.multiply.outer(totals / x.size, np.ones(x.shape))
