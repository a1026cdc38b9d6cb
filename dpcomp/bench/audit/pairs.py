"""Neighbouring inputs, in the terms that the search needs whatever the task."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.bench.audit.claims import Claim
from dpcomp.privacy.noise import Floats, Noise

Statistics = dict[str, Floats]
"""Numbers computed from outputs: one for each run, under a name in plain words."""

# Rounding hides the lowest bits, which give away every mechanism that uses floating point.
DECIMALS = 6
TOLERANCE = 10.0**-DECIMALS
LARGEST_VALUE = 1e15

# Losses that a group of records may cause. A few thousand runs can prove little more than 5.
SLIGHT_LOSS, MODERATE_LOSS, STRONG_LOSS = 1.0, 2.0, 3.0
_CACHED_NUMBERS = 2**16


@dataclass(frozen=True, eq=False)
class Input:
    release: Callable[[Noise], Any]
    """The algorithm's outputs on this input, one for each stream."""
    pace: Hashable
    """Shared by inputs on which a run takes about equally long."""


@dataclass(frozen=True, eq=False)
class Pair:
    case: str
    claim: Claim
    epsilon: float
    records_changed: int
    """Tracing also takes 0, for inputs so far apart that only the steps taken are compared."""
    inputs: tuple[Input, Input]
    statistics: Callable[[Any], Statistics]
    describe: Callable[[], dict[str, Any]]
    """The `inputs` and the `change` of the evidence."""

    @property
    def group_allowed(self) -> float:
        """What the search measures an event's loss against."""
        return self.claim.usual_loss(self.epsilon) * self.records_changed

    def measure(self, outputs: Any) -> Statistics:
        # In parts that stay in the processor's cache.
        step = max(1, _CACHED_NUMBERS // np.size(outputs[0]))
        starts = range(0, len(outputs), step)
        statistics = joined([self.statistics(outputs[at : at + step]) for at in starts])
        table = np.array(list(statistics.values()), float).clip(-LARGEST_VALUE, LARGEST_VALUE)
        return dict(zip(statistics, table.round(DECIMALS), strict=True))


def other_epsilons(epsilon: float) -> tuple[float, float]:
    """Two more to try, since a wrong formula can be right at one epsilon.

    Above about 5 no violation can be proven at all, so a large epsilon gets two moderate ones.
    """
    return (epsilon / 10, 2 * epsilon) if epsilon <= 1.5 else (0.1, 1.0)


def joined(parts: list[Statistics]) -> Statistics:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
