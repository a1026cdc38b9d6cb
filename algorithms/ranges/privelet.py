import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.trees import crop, height, pad
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise

# On a line this short, the paper prefers noise on the cells themselves.
_SHORT_LINE = 16


@dataclass(frozen=True, kw_only=True)
class Privelet(RangeAlgorithm):
    """Noise on Haar wavelet coefficients (Xiao, Wang and Gehrke, ICDE 2010).

    All of epsilon goes to the coefficients. Along an axis of 2^h cells a record changes the total
    and h differences, each by one, and in 2D the two axes' counts multiply. The noise is scaled to
    that sensitivity, and inverting the transform is post-processing.
    """

    name = "privelet"
    summary = "Adds noise to the data's wavelet coefficients."
    citation = "Xiao, Wang and Gehrke, ICDE 2010"
    nanoseconds_per_cell = 40

    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        additive = AdditiveNoise.paid_from(budget, "coefficients")
        if x.ndim == 1 and x.size <= _SHORT_LINE:
            return additive.measure(noise, x)
        axes = range(-x.ndim, 0)
        values = pad(x, 2)
        for axis in axes:
            values = _haar(values.swapaxes(axis, -1)).swapaxes(axis, -1)
        changed = math.prod(height(side, 2) + 1 for side in x.shape)
        values = additive.measure(noise, values, changed)
        for axis in axes:
            values = _inverse_haar(values.swapaxes(axis, -1)).swapaxes(axis, -1)
        return crop(values, x.shape)


@dataclass(frozen=True, kw_only=True)
class PriveletGaussian(Privelet):
    """Privelet (Xiao, Wang and Gehrke, ICDE 2010) with Gaussian noise.

    All of ρ goes to the coefficients. A record changes as many of them as in `Privelet`, each by
    one, so their L2 sensitivity is the root of that number.
    """

    name = "privelet-gaussian"
    summary = "Adds Gaussian noise to the data's wavelet coefficients."
    guarantee = Guarantee.ZCDP


def _haar(sums: Floats) -> Floats:
    """Along the last axis: the total, then each node's left sum minus right sum, root first."""
    differences = []
    while sums.shape[-1] > 1:
        left, right = sums[..., 0::2], sums[..., 1::2]
        differences.append(left - right)
        sums = left + right
    return np.concatenate([sums, *reversed(differences)], axis=-1)


def _inverse_haar(coefficients: Floats) -> Floats:
    sums = coefficients[..., :1]
    while (nodes := sums.shape[-1]) < coefficients.shape[-1]:
        differences = coefficients[..., nodes : 2 * nodes]
        children = np.empty((*sums.shape[:-1], 2 * nodes))
        children[..., 0::2] = sums + differences
        children[..., 1::2] = sums - differences
        sums = children / 2
    return sums
