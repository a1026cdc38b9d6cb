"""Running totals from noisy counts of intervals whose lengths are powers of two."""

import numpy as np

from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Floats, Noise


def tree_totals(x: Floats, additive: AdditiveNoise, noise: Noise, *, is_refined: bool) -> Floats:
    """A record lies in at most one interval of each length, and the lengths share the noise.

    A total adds one interval for each 1 in its step's binary form, all of which have ended by then.
    If it `is_refined`, an interval is first combined with its two halves.
    """
    height, levels = len(x).bit_length(), list[Floats]()
    for level in range(height):
        noisy = additive.measure(noise, x, height)
        if is_refined and level:
            own_share = 1 / (2 - 2.0**-level)
            noisy = own_share * noisy + (1 - own_share) * _in_pairs(levels[-1])
        levels.append(noisy)
        x = _in_pairs(x)
    totals = np.zeros((len(noise), 1))
    for noisy in reversed(levels):
        totals = totals.repeat(2, axis=1)[:, : noisy.shape[1] + 1]
        totals[:, 1::2] += noisy[:, ::2]
    return totals[:, 1:]


def _in_pairs(counts: Floats) -> Floats:
    return counts[..., :-1:2] + counts[..., 1::2]
