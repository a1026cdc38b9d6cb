import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.compiled import kernel
from dpcomp.algorithms.ranges.common.base import PublicCountAlgorithm, RangeAlgorithm
from dpcomp.algorithms.ranges.common.groups import release_groups
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream

# DPBench's tuning, for each number of dimensions: epsilon times records, then rho, then eta.
_TUNED = {
    1: (
        (50, 100, 500, 1e3, 1e4, 5e5, 1e6, 5e6, 1e7, 1e8),
        (0.7, 0.7, 0.9, 0.9, 0.8, 0.7, 0.5, 0.5, 0.3, 0.3),
        (0.2, 0.1, 0.2, 0.1, 0.1, 0.3, 0.1, 0.2, 0.1, 0.3),
    ),
    2: (
        (500, 1e3, 1e4, 1e5, 5e5, 1e6, 5e6, 1e7, 1e8),
        (0.9, 0.9, 0.9, 0.9, 0.9, 0.7, 0.5, 0.7, 0.5),
        (0.5, 0.1, 0.1, 0.3, 0.7, 0.1, 0.1, 0.9, 0.1),
    ),
}


@dataclass(frozen=True, kw_only=True)
class Ahp(RangeAlgorithm):
    """Accurate histogram publication (Zhang, Chen, Xu, Meng and Xie, SDM 2014).

    A share of epsilon measures every cell, and the clusters depend on those noisy counts
    alone. The rest measures the clusters' totals. A record changes one cell and one total by one.
    """

    name = "ahp"
    summary = "Clusters cells whose noisy counts are alike, wherever they lie, and measures those."
    citation = "Zhang, Chen, Xu, Meng and Xie, SDM 2014"
    nanoseconds_per_cell = 70
    large_domain_factor = 4
    is_compiled = True

    rho: float = parameter(0.85, "the clustering's share of epsilon", low=0.01, high=0.99)
    eta: float = parameter(0.35, "larger values treat more cells as empty", low=0, high=1e6)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        first, second = _divide(budget, self.rho)
        return np.stack([_trial(x, first, second, self.eta, stream) for stream in noise])


@dataclass(frozen=True, kw_only=True)
class AhpStar(PublicCountAlgorithm):
    """AHP*, with the parameters that DPBench tuned (Hay et al., SIGMOD 2016).

    They depend on epsilon and the record count alone, which is public unless `strict` pays for it.
    The rest of epsilon is spent as in `Ahp`, and is private for the same reason.
    """

    name = "ahp-star"
    summary = "AHP with its parameters tuned to the number of records and to epsilon."
    citation = "Hay, Machanavajjhala, Miklau, Chen and Zhang, SIGMOD 2016"
    nanoseconds_per_cell = 90
    is_compiled = True

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        counts = self.record_counts(x, budget, noise)
        epsilon = budget.spend_rest("cells and clusters")
        signals, rhos, etas = _TUNED[x.ndim]
        estimates = []
        for count, stream in zip(counts, noise, strict=True):
            rho, eta = (float(np.interp(epsilon * count, signals, each)) for each in (rhos, etas))
            estimates.append(_trial(x, *_divide(Budget(epsilon), rho), eta, stream))
        return np.stack(estimates)


def _divide(budget: Budget, rho: float) -> tuple[float, float]:
    return budget.spend("cells", rho * budget.epsilon), budget.spend_rest("clusters")


def _trial(x: Floats, first: float, second: float, eta: float, stream: Stream) -> Floats:
    noisy = stream.measure(x.ravel(), 1 / first)
    # Cells under the threshold count as zero. They always share a cluster, so need no sorting.
    kept = np.flatnonzero(noisy > eta * math.log(x.size) / first)
    kept = kept[noisy[kept].argsort()]
    clusters = np.zeros(x.size, dtype=np.int64)
    _cluster_sorted_counts(noisy[kept], kept, 2 / second**2, clusters)
    return release_groups(x, clusters, second, stream)


@kernel
def _cluster_sorted_counts(values: Floats, cells: Ints, variance: float, clusters: Ints) -> None:
    """Number the clusters of `cells`, whose `values` ascend. All other cells open cluster 0."""
    cluster, size, mean = 0, len(clusters) - len(cells), 0.0
    for first in range(len(values)):
        value = values[first]
        if size:
            joining = size / (size + 1) * (value - mean) ** 2 - variance / (size * (size + 1))
            gaps = 0.0
            for length in range(1, len(values) - first + 1):
                gaps += values[first + length - 1] - value
                offset = (gaps / length) ** 2
                # The offset only grows, so no longer cluster can be cheaper than joining.
                if offset > joining:
                    break
                if offset + variance / (length * length) <= joining:
                    cluster, size, mean = cluster + 1, 0, 0.0
                    break
        size += 1
        mean += (value - mean) / size
        clusters[cells[first]] = cluster
