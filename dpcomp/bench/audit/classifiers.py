"""Two small learners, which combine statistics into a score that is high on the second input."""

from collections.abc import Callable

import numpy as np

from dpcomp.privacy.noise import Flags, Floats

Scorer = Callable[[Floats], Floats]
"""From statistics × runs to a score for each run."""

_RIDGE = 0.01
_CUTS = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97)
_STUMPS, _STEP, _DAMPING = 30, 0.6, 4.0


def linear_discriminant(table: Floats, is_second: Flags) -> Scorer:
    """Finds a weighted sum in which noise that statistics have in common cancels."""
    centre, spread = table.mean(axis=1, keepdims=True), table.std(axis=1, keepdims=True)
    spread[np.ptp(table, axis=1) == 0] = np.inf
    scaled = (table - centre) / spread
    covariance = scaled @ scaled.T / len(is_second)
    # The fewer the runs for each statistic, the less the covariance is trusted.
    ridge = (_RIDGE + len(table) / len(is_second)) * np.eye(len(table))
    weights = np.linalg.solve(covariance + ridge, scaled @ (is_second - 0.5) / len(is_second))
    return lambda fresh: np.einsum("s,sr->r", weights, (fresh - centre) / spread)


def boosted_stumps(table: Floats, is_second: Flags) -> Scorer:
    """Finds thresholds that tell more together than alone, by Newton steps on the logistic loss."""
    cuts = np.quantile(table, _CUTS, axis=1, method="lower").T
    above = (table[:, None] > cuts[:, :, None]).reshape(-1, len(is_second)).astype(float)
    scores, steps = np.zeros(len(is_second)), np.zeros(len(above))
    for _ in range(_STUMPS):
        chances = 1 / (1 + np.exp(-scores))
        terms = np.stack([is_second - chances, chances * (1 - chances)], axis=1)
        upper = above @ terms
        sides = np.stack([upper, terms.sum(axis=0) - upper])
        moves = sides[..., 0] / (sides[..., 1] + _DAMPING)
        best = (moves * sides[..., 0]).sum(axis=0).argmax()
        high, low = _STEP * moves[:, best]
        scores += low + (high - low) * above[best]
        steps[best] += high - low
    used = np.flatnonzero(steps)
    rows, thresholds = used // len(_CUTS), cuts.ravel()[used, None]
    return lambda fresh: np.einsum("s,sr->r", steps[used], fresh[rows] > thresholds)


LEARNERS = {
    "the score of a linear classifier trained on earlier runs": linear_discriminant,
    "the score of a boosted classifier trained on earlier runs": boosted_stumps,
}
