"""A column as its schema describes it. All of this is public."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dpcomp.tables.coded import bin_names
from dpcomp.tables.histogram import Axis
from dpcomp.tables.schema import NO_VALUE, Schema


@dataclass(frozen=True)
class Column:
    axis: Axis
    takes_missing: bool
    """Whether a last cell, after its bins, takes the rows with no value."""

    @classmethod
    def of(cls, schema: Schema, name: str) -> Self:
        return cls(schema.axis(name), schema.takes_missing(name))

    @property
    def name(self) -> str:
        return self.axis.name

    @property
    def cells(self) -> int:
        return self.axis.cells + self.takes_missing

    @property
    def labels(self) -> list[str]:
        own = list(self.axis.labels) or bin_names(self.axis, is_whole=False)
        return own + [NO_VALUE] * self.takes_missing

    @property
    def values(self) -> np.ndarray:
        """For synthetic rows. A bin is its first value, so the same schema reads them again."""
        if self.axis.labels:
            return np.array(["" if each == NO_VALUE else each for each in self.labels], object)
        firsts = self.axis.edges[:-1]
        shown = self.axis.shown(firsts if (firsts % 1).any() else firsts.astype(np.int64))
        return np.array([*shown, ""], object) if self.takes_missing else np.array(shown)
