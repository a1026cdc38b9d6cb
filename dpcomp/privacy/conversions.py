"""Between ρ, (ε, δ) and the scale of Gaussian noise. Each result errs on the private side."""

import functools
import math
from collections.abc import Callable

import numpy as np

from dpcomp.privacy.noise import Floats


@functools.lru_cache(maxsize=1024)
def rho_within(epsilon: float, delta: float) -> float:
    """The largest ρ whose zCDP gives (ε, δ), by Canonne, Kamath and Steinke (NeurIPS 2020)."""
    return _greatest(lambda excess: (epsilon - _price_of(delta, excess)) / (1 + excess))


def epsilon_of_rho(rho: float, delta: float) -> float:
    """The same conversion, the other way round."""
    return max(0.0, -_greatest(lambda excess: -(1 + excess) * rho - _price_of(delta, excess)))


def _price_of(delta: float, excess: Floats) -> Floats:
    """What ε adds to the Rényi divergence of order 1 + `excess`. Every order gives a true bound."""
    return -(math.log(delta) + (1 + excess) * np.log1p(1 / excess) + np.log(excess)) / excess


def _greatest(of_excess: Callable[[Floats], Floats]) -> float:
    low, high = 1e-12, 1e32
    for _ in range(5):
        values = of_excess(tried := np.geomspace(low, high, 129))
        best = int(values.argmax())
        low, high = tried[max(best - 1, 0)], tried[min(best + 1, len(tried) - 1)]
    return float(values[best])


@functools.lru_cache(maxsize=1024)
def analytic_sigma(epsilon: float, delta: float) -> float:
    """The least Gaussian noise that gives (ε, δ) at sensitivity 1 (Balle and Wang, ICML 2018)."""
    return _least(lambda sigma: _gaussian_delta(sigma, epsilon) <= delta)


def analytic_epsilon(sigma: float, delta: float) -> float:
    """The same calibration, the other way round."""
    return _least(lambda epsilon: _gaussian_delta(sigma, epsilon) <= delta)


def _gaussian_delta(sigma: float, epsilon: float) -> float:
    from scipy.special import log_ndtr  # Runs at a pure ε need not wait for it.

    half, spread = 0.5 / sigma, epsilon * sigma
    first, second = log_ndtr(half - spread), epsilon + log_ndtr(-half - spread)
    return math.exp(first) * -math.expm1(min(second - first, 0))


def _least(suffices: Callable[[float], bool]) -> float:
    low, high = 1e-15, 1e35
    for _ in range(64):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high
