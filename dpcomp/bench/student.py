"""Student's t distribution. Importing SciPy's would take a tenth of a whole usual run."""

import functools
import math

_PRECISION, _MOST_TERMS, _MOST_STEPS = 1e-14, 10_000, 50


def tail(freedom: float, t: float) -> float:
    """The chance of a value above `t`, which is not negative."""
    a, ratio = freedom / 2, t * t / freedom
    if not 0 < ratio < math.inf:
        return 0.0 if ratio else 0.5
    front, x = _t_times_density(freedom, t), 1 / (1 + ratio)
    if x < (a + 1) / (a + 2.5):
        return front / freedom * _beta_fraction(a, 0.5, x)
    return 0.5 - front * _beta_fraction(0.5, a, ratio * x)


@functools.lru_cache(maxsize=4096)
def quantile(freedom: float, chance: float) -> float:
    """The value with this `chance` above it, which is under a half."""
    t = math.sqrt(-2 * math.log(2 * chance))
    # Newton's method on the logarithms of both, in which a far tail is nearly straight.
    for _ in range(_MOST_STEPS):
        above = tail(freedom, t)
        step = math.log(above / chance) * above / _t_times_density(freedom, t)
        t *= math.exp(step)
        if abs(step) < 1e-8:
            break
    return t


def _t_times_density(freedom: float, t: float) -> float:
    scale = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    fall = (freedom + 1) / 2 * math.log1p(t * t / freedom)
    return t / math.sqrt(freedom * math.pi) * math.exp(scale - fall)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    value, upper, lower = 1.0, 1.0, 0.0
    for term in range(1, _MOST_TERMS):
        m = term // 2
        numerator = -(a + m) * (a + b + m) if term % 2 else m * (b - m)
        part = numerator * x / ((a + term - 1) * (a + term))
        upper, lower = 1 + part / upper, 1 / (1 + part * lower)
        value *= upper * lower
        if abs(upper * lower - 1) < _PRECISION:
            break
    return 1 / value
