"""Where one algorithm's error crosses a target, found with as few trials as will settle it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc

from dpcomp.privacy.noise import Floats

_FIRST_TRIALS, _GROWTH = 10, 3
# Trials stop once so many misses, or so few, would have this chance at the crossing itself.
_DOUBT = 0.01
_STEPS, _LONGEST_STEP = 24, 1e6


@dataclass(frozen=True)
class Crossing:
    errors: Callable[[float, int], Floats]
    """Of new trials, from a level and their number."""
    target: Callable[[float], float]
    share: float
    """Of the trials that are to meet the target."""
    most_trials: int
    """At one level."""
    spread: float = 1.0

    def find(self, low: float, high: float, start: float) -> float | None:
        """The level at which the share is met, or None if it is missed at `high`."""
        closeness = 1 + 2 * self.spread / math.sqrt(self.most_trials)
        level, missed, met, stride = start, 0.0, math.inf, 1.0
        for _ in range(_STEPS):
            excess, is_clear = self._excess(level)
            missed, met = (level, met) if excess > 1 else (missed, level)
            if missed == high:
                return None
            step = math.exp(min(stride * abs(math.log(excess)), math.log(_LONGEST_STEP)))
            level = min(max(level * step if excess > 1 else level / step, low), high)
            if met == low or met < missed * closeness or (step < closeness and not is_clear):
                return min(max(level, missed), met)
            if missed and met < math.inf and (stride > 2 or not missed < level < met):
                level = math.sqrt(missed * met)
            # Noise shrinks as 1 / level. Bias shrinks more slowly, so strides lengthen.
            stride *= 1.5
        return min(met, high)

    def _excess(self, level: float) -> tuple[float, bool]:
        """The share's error over the target, and whether chance cannot explain its side of 1."""
        errors, target, is_clear = np.empty(0), self.target(level), False
        while not is_clear and len(errors) < self.most_trials:
            trials = min(max(_FIRST_TRIALS, _GROWTH * len(errors)), self.most_trials)
            errors = np.append(errors, self.errors(level, trials - len(errors)))
            hits = int(np.sum(errors <= target))
            so_few = bdtr(hits, len(errors), self.share)
            so_many = bdtrc(hits - 1, len(errors), self.share)
            is_clear = bool(min(so_few, so_many) < _DOUBT)
        return max(float(np.quantile(errors, self.share)) / target, 1 / _LONGEST_STEP), is_clear
