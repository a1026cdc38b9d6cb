"""The contract of a range-query algorithm."""

import functools
import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from dpcomp.algorithms.base import Algorithm, parameter
from dpcomp.algorithms.ranges.common.queries import AllRanges, Workload, read_only
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Noise, Stream
from dpcomp.privacy.targets import PURE

STRICT_SHARE = 0.05


@dataclass(frozen=True, kw_only=True)
class RangeAlgorithm(Algorithm):
    """Releases an estimate of a histogram. Only `release` is required.

    Neighbouring histograms differ by adding or removing one record. The domain and the workload
    are public.
    """

    dimensions: ClassVar[tuple[int, ...]] = (1, 2)
    # A rough figure is enough: it only puts cheap work first and sizes a worker's claim.
    nanoseconds_per_cell: ClassVar[float] = 30
    large_domain_factor: ClassVar[float] = 1
    """How much longer than `seconds_per_trial` says a first batch takes, near a million cells."""
    is_compiled: ClassVar[bool] = False
    """Whether it calls Numba kernels. A run on a small domain must reach them all."""

    @abstractmethod
    def release(self, x: Floats, workload: Workload, budget: Budget, noise: Noise) -> Floats:
        """One estimate of `x` for each stream of `noise`, with trials as the first axis.

        A trial's estimate must not depend on which other trials run beside it.
        """

    def declines(self, workload: Workload) -> str | None:
        """Why the algorithm does not take this domain or these queries, if it does not."""
        if len(workload.shape) not in self.dimensions:
            return f"it does not take {len(workload.shape)}D data"
        return None

    @classmethod
    @functools.cache
    def warm_up(cls) -> None:
        if cls.is_compiled:
            x = read_only(np.arange(24.0))
            noise = Noise([Stream(np.random.default_rng(0))])
            cls().release(x, AllRanges(x.shape), Budget(PURE.allowance(cls.guarantee, 1)), noise)

    def seconds_per_trial(self, workload: Workload) -> float:
        return 1e-9 * self.nanoseconds_per_cell * math.prod(workload.shape)

    def seconds_preparing(self, workload: Workload) -> float:
        """The part of `seconds_per_trial` that further trials on the same workload are spared."""
        return 0.0


@dataclass(frozen=True, kw_only=True)
class PublicCountAlgorithm(RangeAlgorithm):
    """An algorithm whose authors take the number of records as known."""

    strict: bool = parameter(False, "spend 5% of epsilon on the record count")

    @property
    def neighbours(self) -> Neighbours:
        return Neighbours.RECORD_ADDED if self.strict else Neighbours.RECORD_MOVED

    def record_counts(self, x: Floats, budget: Budget, noise: Noise) -> list[float]:
        """The number of records that each trial may use: exact, or noisy and paid for."""
        if not self.strict:
            return [float(x.sum())] * len(noise)
        epsilon = budget.spend("record count", STRICT_SHARE * budget.epsilon)
        return [max(1.0, float(count)) for count in noise.measure(x.sum(), 1 / epsilon)]
