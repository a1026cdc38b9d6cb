"""Least squares on a tree of any shape (Hay, Rastogi, Miklau and Suciu, PVLDB 2010)."""

import numpy as np

from dpcomp.algorithms.compiled import kernel
from dpcomp.privacy.noise import Floats, Ints


def infer_nodes(parents: Ints, measured: Floats, precisions: Floats) -> Floats:
    """Consistent estimates of all nodes. Parents come before children, and a root's is -1.

    Only ratios of precisions matter. An unmeasured node has 0, which a leaf may not have.
    """
    estimates = measured.copy()
    _reconcile_tree(parents.copy(), estimates, precisions.copy(), np.zeros((3, len(parents))))
    return estimates


@kernel
def _reconcile_tree(parents: Ints, estimates: Floats, precisions: Floats, scratch: Floats) -> None:
    variances, child_sums, child_variances = scratch[0], scratch[1], scratch[2]
    for node in range(len(parents) - 1, -1, -1):
        own = precisions[node]
        below = 1 / child_variances[node] if child_variances[node] else 0.0
        variances[node] = 1 / (own + below)
        estimates[node] = variances[node] * (own * estimates[node] + below * child_sums[node])
        parent = parents[node]
        if parent >= 0:
            child_sums[parent] += estimates[node]
            child_variances[parent] += variances[node]
    for node in range(len(parents)):
        parent = parents[node]
        if parent >= 0:
            shortfall = estimates[parent] - child_sums[parent]
            estimates[node] += shortfall * variances[node] / child_variances[parent]
