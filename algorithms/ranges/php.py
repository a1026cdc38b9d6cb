from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.deviations import growing_deviations
from dpcomp.algorithms.ranges.common.groups import release_groups, run_of_cell
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Noise, Stream

# One record changes a partition's cost by less than this.
_SENSITIVITY = 2


@dataclass(frozen=True, kw_only=True)
class Php(RangeAlgorithm):
    """Private hierarchical partitioning (Ács, Castelluccia and Chen, ICDM 2012).

    A quarter of epsilon bisects buckets by the exponential mechanism. It is shared among log2(n)
    levels, the last of which is never cut, and a record lies in one bucket of each. A quarter picks
    one of the partitions that were passed on the way, and half measures that one's buckets.
    """

    name = "php"
    summary = "Bisects the domain where the counts change, and measures the pieces."
    citation = "Ács, Castelluccia and Chen, ICDM 2012"
    dimensions = (1,)
    nanoseconds_per_cell = 1500
    is_compiled = True

    buckets: int = parameter(2001, "the most buckets to make", low=2, high=2**20)

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        cutting = budget.spend("cuts", budget.epsilon / 4)
        selecting = budget.spend("selection", budget.epsilon / 4)
        counting = budget.spend_rest("buckets")
        estimates = []
        for stream in noise:
            cuts, changes = self._bisect(x, cutting, 1 / counting, stream)
            costs = np.concatenate([[0], changes.cumsum()])
            steps = stream.pick(-selecting / (2 * _SENSITIVITY) * costs)
            edges = np.union1d(cuts[:steps], [0, len(x)])
            estimates.append(release_groups(x, run_of_cell(edges), counting, stream))
        return np.maximum(estimates, 0)

    def _bisect(
        self, x: Floats, epsilon: float, price: float, stream: Stream
    ) -> tuple[Ints, Floats]:
        """Each step's cut, or 0 if it left its bucket whole, and what it added to the cost."""
        levels = max(1, len(x).bit_length() - 1)
        edges, is_open = np.array([0, len(x)]), np.array([True])
        cuts, changes = [], []
        # Buckets of the last level are not cut.
        for _ in range(max(1, levels - 1)):
            starts, widths = edges[:-1], np.diff(edges)
            forward, backward = growing_deviations(x, edges)
            # What a cut before each cell would add. Before a bucket's first cell, it is no cut.
            added = np.roll(forward, 1) + backward + price - backward[starts].repeat(widths)
            added[starts] = 0
            scores = -epsilon / (2 * _SENSITIVITY * levels) * added[is_open.repeat(widths)]
            offsets = stream.pick_each(scores, widths[is_open].cumsum() - widths[is_open])
            chosen = starts[is_open] + offsets
            cuts.append(np.where(offsets, chosen, 0))
            changes.append(added[chosen])

            made = chosen[offsets > 0]
            edges = np.union1d(edges, made)
            is_new = np.isin(edges, made)
            is_open = (is_new[:-1] | is_new[1:]) & (np.diff(edges) > 1)
            if not is_open.any() or len(edges) > self.buckets:
                break
        all_cuts = np.concatenate(cuts)
        steps = int(np.searchsorted(np.cumsum(all_cuts > 0), self.buckets - 1)) + 1
        # A last step that cuts nothing adds no candidate.
        steps = min(steps, len(all_cuts) - (all_cuts[-1] == 0))
        return all_cuts[:steps], np.concatenate(changes)[:steps]
