"""What a publisher releases."""

import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.records import Attribute, Records
from dpcomp.privacy.noise import Floats, Ints


@dataclass(frozen=True, eq=False)
class Cut:
    """A partition of each attribute into intervals. Cells are their cross product, in C order."""

    attributes: tuple[Attribute, ...]
    edges: tuple[Floats, ...]
    """With both ends. An interval includes its lower edge, and the last one its upper edge too."""

    @property
    def shape(self) -> dict[int, int]:
        """The number of intervals of each attribute that has more than one."""
        return {index: len(edges) - 1 for index, edges in enumerate(self.edges) if len(edges) > 2}

    @property
    def cells(self) -> int:
        return math.prod(self.shape.values())

    def cell_of(self, values: Floats) -> Ints:
        cells = np.zeros(values.shape[1], np.int64)
        for index, intervals in self.shape.items():
            cells *= intervals
            cells += self.edges[index][1:-1].searchsorted(values[index], side="right")
        return cells

    def count(self, records: Records) -> Ints:
        """The true counts, as cells × classes."""
        entries = self.cell_of(records.values) * records.classes + records.labels
        counts = np.bincount(entries, minlength=self.cells * records.classes)
        return counts.reshape(-1, records.classes)

    def intervals_of(self, cells: Ints) -> dict[int, Ints]:
        """For each attribute in `shape`, the interval in which each of these cells lies."""
        shape = self.shape
        if not shape:
            return {}
        return dict(zip(shape, np.unravel_index(cells, tuple(shape.values())), strict=True))


@dataclass(frozen=True, eq=False)
class Published:
    cut: Cut
    counts: Floats
    """Cells × classes: whole numbers, none negative."""
    met_limit: bool = False
    """Whether the limit on cells stopped the publisher early."""
