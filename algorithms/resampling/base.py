"""The contract of a resampler."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats

LEAST_GROUP = 3


@dataclass(frozen=True, kw_only=True)
class Resampler(Algorithm):
    """Stands in for one group: the records of one class at one site, as records × attributes.

    A group has at least `LEAST_GROUP` records. `spans` are the attributes' public ranges.
    """

    guarantee = Guarantee.NONE

    @abstractmethod
    def resample(self, group: Floats, spans: Floats, coins: np.random.Generator) -> Floats:
        """The records that the site sends in the group's place."""

    def log_density(self, group: Floats, spans: Floats, points: Floats) -> Floats | None:
        """Of the distribution that `resample` draws from, if it is known. DAPL needs it."""
        return None
