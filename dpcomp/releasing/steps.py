"""A release's noisy steps, and the error that follows from them. Nothing here is a true count."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.privacy.noise import Floats
from dpcomp.privacy.tape import CHOICE as CHOICE
from dpcomp.privacy.tape import GAUSSIAN as GAUSSIAN
from dpcomp.privacy.tape import LAPLACE as LAPLACE

COVERAGE = 0.95


@dataclass(frozen=True)
class Step:
    kind: str
    result: Floats
    """The noisy counts, or the number of the option that was chosen."""
    scales: Floats
    cost: float
    spent: float
    """The most that anyone has lost after it."""
    ranges: Workload | None = None
    """What it counted, if that was not every cell."""

    def rms_error(self, released: Floats) -> float:
        variances = np.square(self.scales) * (1 if self.kind == GAUSSIAN else 2)
        return math.sqrt(np.mean(variances + np.square(released - self.result)))

    def margin(self, released: Floats) -> float:
        """Within which these counts are of the truth, given what the release makes of them.

        An error is the noise plus the release's departure from the noisy count. Taking the two as
        unrelated errs on the wide side, since a release departs mostly to undo noise.
        """
        moved = released - self.result
        below = ndtr if self.kind == GAUSSIAN else _laplace_below

        def covered(margin: float) -> float:
            inside = below((margin - moved) / self.scales) - below((-margin - moved) / self.scales)
            return float(inside.mean()) - COVERAGE

        return float(brentq(covered, 0, np.abs(moved).max() + 10 * self.scales.max()))


def _laplace_below(x: Floats) -> Floats:
    return np.asarray(0.5 - 0.5 * np.sign(x) * np.expm1(-np.abs(x)))
