"""Classifiers that the curator trains privately, and publishes in place of a table."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dpcomp.algorithms.base import Algorithm, parameter
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Stream

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, kw_only=True)
class DirectClassifier(Algorithm):
    """A linear model over categories and over equal bins of the public bounds.

    A record has one feature of each attribute. A class's score is the sum of their weights.
    """

    bins: int = parameter(16, "equal bins of a number", low=2, high=1000)

    @abstractmethod
    def train(self, records: Records, budget: Budget, stream: Stream) -> Floats:
        """The weights, as features × classes."""

    @abstractmethod
    def passes(self) -> float:
        """How often it reads each record, for estimates of time."""

    def predict(self, weights: Floats, attributes: tuple[Attribute, ...], values: Floats) -> Ints:
        return np.asarray(np.asarray(self.features(attributes, values) @ weights).argmax(axis=1))

    def sizes(self, attributes: tuple[Attribute, ...]) -> Ints:
        """Each attribute's number of features."""
        return np.array([self.bins if each.is_numeric else int(each.hi) for each in attributes])

    def features(
        self, attributes: tuple[Attribute, ...], values: Floats
    ) -> "csr_array[np.float64]":
        """Records × features, as zeros and ones."""
        from scipy.sparse import csr_array  # Range queries need not wait for it.

        sizes, (count, records) = self.sizes(attributes), values.shape
        lows, highs = np.array([(each.lo, each.hi) for each in attributes]).T[:, :, None]
        # Halves, so that the widest bounds do not overflow.
        shares = (values / 2 - lows / 2) / np.maximum(highs / 2 - lows / 2, 1e-300)
        places = (shares * sizes[:, None] + 1e-9).clip(0, sizes[:, None] - 1).astype(np.int32)
        columns = (places.T + (sizes.cumsum() - sizes)).ravel()
        starts = np.arange(records + 1) * count
        return csr_array((np.ones(len(columns)), columns, starts), (records, int(sizes.sum())))
