"""The one meaning of best, close, undecided and worse."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from dpcomp.bench.statistics import SIGNIFICANCE, Key, t_quantile

BEST, CLOSE, UNDECIDED, WORSE = "best", "close", "undecided", "worse"
WITHIN = 0.05
"""The share by which a close entry's error may exceed the leader's."""
FIRST_LOOK, LATER_LOOKS = 25, 8
"""Settling doubles the trials, up to this many times."""


class Gap(NamedTuple):
    """An entry's error less the leader's."""

    size: float
    standard_error: float
    freedom: float


class Mean(NamedTuple):
    error: float
    standard_error: float
    """Infinite with one observation."""
    observations: int

    def less(self, leader: "Mean") -> Gap:
        """By Welch's method."""
        variance = self.standard_error**2 + leader.standard_error**2
        if not 0 < variance < math.inf:
            return Gap(self.error - leader.error, math.sqrt(variance), 1)
        shares = (
            (x.standard_error**2 / variance) ** 2 / (x.observations - 1) for x in (self, leader)
        )
        return Gap(self.error - leader.error, math.sqrt(variance), 1 / sum(shares))


def risk(rivals: int, trials: int) -> float:
    """The chance of a wrong verdict that one comparison may take, on one side.

    Half of 5% goes to the first look, and the later ones share the rest. Over all rivals and looks,
    the truly best is then called worse in under 5% of experiments.
    """
    return SIGNIFICANCE / 2 / max(1, rivals) / (1 if trials < 2 * FIRST_LOOK else LATER_LOOKS)


def standing_of(gap: float, margin: float, tolerance: float) -> str:
    return CLOSE if gap + margin <= tolerance else WORSE if gap > margin else UNDECIDED


def standings(
    leader: Key, leaders_error: float, gaps: Mapping[Key, Gap], trials: Mapping[Key, int]
) -> dict[Key, str]:
    """`gaps` and `trials` have the leader's rivals."""
    found = {leader: BEST}
    for key, gap in gaps.items():
        margin = gap.standard_error * t_quantile(gap.freedom, risk(len(gaps), trials[key]))
        found[key] = standing_of(gap.size, margin, WITHIN * abs(leaders_error))
    return found


def as_error(score: float, *, higher_is_better: bool) -> float:
    """Of an accuracy, the share that is wrong."""
    return 1 - score if higher_is_better else score
