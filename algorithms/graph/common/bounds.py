"""Choosing, in private, the bound θ on what one node may add."""

import math

import numpy as np

from dpcomp.privacy.noise import Floats, Ints, Noise

_RISK_OF_EXCESS = 0.1
_SOLVERS_ERROR = 1e-6


def powers_of_two(most: float, first: int = 2) -> Ints:
    """Up to the first that reaches `most`."""
    return first * 2 ** np.arange(max(1, math.ceil(math.log2(max(most, 1) / first)) + 1))


def race_to_the_top(counts: Floats, sensitivities: Floats, epsilon: float, noise: Noise) -> Floats:
    """R2T (Dong, Fang, Yi, Tao and Machanavajjhala, SIGMOD 2022), on counts that fall short.

    Each gets an equal share of epsilon. Each is then lowered so far that its noise seldom takes it
    above the truth, so the largest is about the nearest.
    """
    scales = len(counts) * sensitivities * (1 + _SOLVERS_ERROR) / epsilon
    lowered = noise.measure(counts, scales) - math.log(len(counts) / _RISK_OF_EXCESS) * scales
    return np.asarray(lowered.max(axis=1, keepdims=True).clip(min=0))
