"""The contract of a publisher."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import Algorithm, parameter
from dpcomp.algorithms.publishing.common.table import Cut, Published
from dpcomp.algorithms.records import Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Noise, Stream

SPECIALIZATIONS, MAX_SPECIALIZATIONS = 7, 1000


@dataclass(frozen=True, kw_only=True)
class Publisher(Algorithm):
    """Releases a table from which classifiers are trained. Only `publish` is required.

    Neighbouring inputs differ by adding or removing one record. The class list, the taxonomies
    and the numeric bounds are public.
    """

    specializations: int = parameter(
        SPECIALIZATIONS, "how often the table is refined", low=0, high=MAX_SPECIALIZATIONS
    )
    max_cells: int = parameter(20_000, "stop refining before this is passed", low=1, high=200_000)
    phantoms: int = parameter(
        0, "drop counts so low that this many empty ones would remain; 0 drops none", low=0
    )

    @abstractmethod
    def publish(self, records: Records, budget: Budget, stream: Stream) -> Published:
        """The release. `records` may be empty."""

    def publish_each(self, records: Records, epsilon: float, noise: Noise) -> Iterable[Published]:
        """Independent releases of the same records: one for each stream, each at `epsilon`."""
        return (self.publish(records, Budget(epsilon), stream) for stream in noise)

    def noisy_counts(self, records: Records, cut: Cut, epsilon: float, stream: Stream) -> Floats:
        """Each (cell, class) count with noise, the empty ones too. A record changes one by 1."""
        counts = cut.count(records).ravel()
        noisy = stream.measure(counts, 1 / epsilon)
        floor = math.log(len(counts) / (2 * self.phantoms)) / epsilon if self.phantoms else 0
        return np.where(noisy >= max(floor, 0.5), noisy.round(), 0).reshape(-1, records.classes)
