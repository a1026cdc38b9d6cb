"""Exact (Clopper-Pearson) limits of a probability, and the privacy loss that they prove."""

import bisect
import math

from scipy.special import betaincinv


def upper_limit(hits: int, runs: int, risk: float) -> float:
    """The probability at which so few hits have a chance of `risk`."""
    return float(betaincinv(hits + 1, runs - hits, 1 - risk)) if hits < runs else 1.0


def lower_limit(hits: int, runs: int, risk: float) -> float:
    return 1 - upper_limit(runs - hits, runs, risk)


def proven_chances(more: int, fewer: int, runs: int, risk: float) -> tuple[float, float]:
    """The first one's lower limit and the other's upper. They are wrong with a chance of `risk`."""
    return lower_limit(more, runs, risk / 2), upper_limit(fewer, runs, risk / 2)


def proven_loss(more: int, fewer: int, runs: int, risk: float) -> float:
    likelier, rarer = proven_chances(more, fewer, runs, risk)
    return math.log(max(likelier / rarer, 1))


def least_caught_loss(allowed: float, runs: int, risk: float) -> float | None:
    """The true loss of a Laplace mechanism that is proven above `allowed` about half the time.

    Its best event holds in half the runs on one input, and e^loss times less often on the other.
    """
    half = runs // 2
    too_many = bisect.bisect(
        range(half), False, key=lambda fewer: proven_loss(half, fewer, runs, risk) <= allowed
    )
    # A Poisson count's median is about a third below its mean.
    return math.log(half / (too_many - 1 / 3)) if too_many else None
