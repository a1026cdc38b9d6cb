"""diffprivlib's histogram: geometric noise on each cell, cut off at zero."""

import numpy as np
from diffprivlib.accountant import BudgetAccountant
from diffprivlib.tools import histogram

MANIFEST = {
    # It fails to import beside later versions of scikit-learn.
    "packages": ["diffprivlib==0.6.6", "scikit-learn==1.5.0"],
    "citation": "Holohan, Braghin, Mac Aonghusa and Levacher, 2019",
}


def run(x, workload, epsilon, rng):
    counts, _ = histogram(
        np.arange(x.size),
        epsilon,
        bins=x.size,
        range=(-0.5, x.size - 0.5),
        weights=x.ravel(),
        random_state=int(rng.integers(2**32)),
        # The default one keeps every call's cost, and grows slower with each.
        accountant=BudgetAccountant(),
    )
    return counts.reshape(x.shape)
