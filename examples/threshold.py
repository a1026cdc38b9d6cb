"""Laplace noise on every cell, after which small counts are set to zero.

The Laplace mechanism is that of Dwork, McSherry, Nissim and Smith (TCC 2006). All of epsilon goes
to the cells, of which one record changes one by 1. The threshold sees only noisy counts.
"""

import numpy as np

MANIFEST = {"parameters": {"level": 1.0}}


def run(x, workload, epsilon, rng, level):
    noisy = x + rng.laplace(scale=1 / epsilon, size=x.shape)
    return np.where(np.abs(noisy) > level / epsilon, noisy, 0)
