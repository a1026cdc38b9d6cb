"""Gaussian noise on every cell, with small counts set to zero.

One record changes one cell by one, so noise of variance 1/(2 rho) gives rho-zCDP. The threshold
reads only the noisy counts.
"""

import numpy as np

MANIFEST = {"guarantee": "zcdp", "traced": True}


def run(x, workload, rho, noise):
    sigma = (2 * rho) ** -0.5
    noisy = noise.measure_gaussian(x, sigma)
    return np.where(abs(noisy) > 2 * sigma, noisy, 0)
