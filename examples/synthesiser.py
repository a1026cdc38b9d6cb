"""Synthetic rows whose columns are unrelated.

A row changes one count of each column by one, so each column's counts get an equal share of
epsilon. The number of rows comes from those noisy counts too.
"""

import numpy as np

MANIFEST = {"task": "marginals"}


def run(rows, sizes, workload, epsilon, rng):
    noisy = [
        np.bincount(column, minlength=size) + rng.laplace(0, len(sizes) / epsilon, size)
        for column, size in zip(rows.T, sizes, strict=True)
    ]
    count = max(0, round(np.mean([counts.sum() for counts in noisy])))
    weights = [counts.clip(min=0) + 1e-9 for counts in noisy]
    return np.column_stack([rng.choice(len(x), count, p=x / x.sum()) for x in weights])
