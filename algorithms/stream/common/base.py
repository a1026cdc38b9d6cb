"""The contract of an algorithm for streams."""

import functools
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.stream.common.segments import warm_up_loss
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise, Stream
from dpcomp.privacy.targets import PURE, Target


@dataclass(frozen=True, kw_only=True)
class StreamAlgorithm(Algorithm):
    """Neighbouring streams differ by one record at one step. The number of steps is public."""

    nanoseconds_per_step: ClassVar[float] = 40
    is_compiled: ClassVar[bool] = False

    @abstractmethod
    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        """For each stream of `noise` and each step, the sum of the last `window` counts.

        It is given all steps at once, for speed. An answer must not depend on any later count,
        which a test checks. For running totals, the window is as long as the stream.
        """

    def declines(self, steps: int) -> str | None:
        return None

    def seconds_preparing(self, steps: int) -> float:
        return 0.0

    def for_target(self, target: Target) -> Algorithm:
        """Under a ρ, Gaussian noise is always the better of the two."""
        gaussian = target.is_rho and registry.installed("stream").get(f"{self.name}-gaussian")
        return gaussian(**self.parameters) if gaussian else self

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        if cls.is_compiled:
            noise = Noise([Stream(np.random.default_rng(0))])
            cls().release(np.arange(24.0), 24, Budget(PURE.allowance(cls.guarantee, 1)), noise)
            warm_up_loss()


def windowed(totals: Floats, window: int) -> Floats:
    """From running totals along the last axis."""
    sums = totals.copy()
    sums[..., window:] -= totals[..., :-window]
    return sums
