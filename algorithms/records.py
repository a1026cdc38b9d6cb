"""Labelled records, and the public description of their attributes."""

import functools
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from dpcomp.privacy.noise import Floats, Ints

Edges = tuple[float, ...]


@dataclass(frozen=True)
class Attribute:
    """Numbers from `lo` to `hi`, or the categories numbered 0 to `hi` - 1.

    Categories are numbered along their taxonomy's leaves, so that every node of it is an interval.
    """

    lo: float
    hi: float
    taxonomy: tuple[Edges, ...] | None = None
    """For each inner node, the edges between its children, with both ends. None for numbers."""

    @property
    def is_numeric(self) -> bool:
        return self.taxonomy is None

    @functools.cached_property
    def children(self) -> dict[tuple[float, float], Edges]:
        """The edges within each inner node, by the node's ends."""
        return {(edges[0], edges[-1]): edges for edges in self.taxonomy or ()}


@dataclass(frozen=True, eq=False)
class Records:
    """`attributes` and `classes` are public. `values` and `labels` are what privacy protects."""

    attributes: tuple[Attribute, ...]
    classes: int
    values: Floats
    """Attributes × records."""
    labels: Ints
    _origin: "tuple[Records, Ints] | None" = field(default=None, init=False, repr=False)
    _sorted: dict[int, tuple[Floats, Ints]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def class_sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.classes)

    def take(self, chosen: Ints) -> Self:
        values = self.values.take(chosen, axis=1)
        return type(self)(self.attributes, self.classes, values, self.labels[chosen])

    def relabelled(self, new_labels: Ints, classes: int) -> Self:
        """With class c renamed to `new_labels[c]`, or left out where that is negative."""
        labels = new_labels[self.labels]
        values = self.values
        if new_labels.min() < 0:
            kept = np.flatnonzero(labels >= 0)
            values, labels = values.take(kept, axis=1), labels[kept]
        relabelled = type(self)(self.attributes, classes, values, labels)
        object.__setattr__(relabelled, "_origin", (self, new_labels))
        return relabelled

    def sorted_by(self, index: int) -> tuple[Floats, Ints]:
        """An attribute's values in order, and their labels. Relabelled records share one sort."""
        if self._origin:
            origin, new_labels = self._origin
            values, labels = origin.sorted_by(index)
            labels = new_labels.take(labels)
            kept = np.flatnonzero(labels >= 0)
            return values.take(kept), labels.take(kept)
        if index not in self._sorted:
            order = self.values[index].argsort()
            self._sorted[index] = self.values[index].take(order), self.labels.take(order)
        return self._sorted[index]
