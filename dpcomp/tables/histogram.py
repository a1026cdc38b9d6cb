"""Counts of records over one or two labelled axes."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpcomp.errors import InputError

MAX_CELLS = 2**20

End = float | np.datetime64
"""One end of some bounds."""


@dataclass(frozen=True)
class Axis:
    """Cells that cover `lo` to `hi`, both included.

    With a `step`, the values are the whole numbers lo, lo + step, ... and no cell falls between
    two of them. With step 0 they are continuous, and the cells equally wide.
    """

    name: str
    lo: float
    hi: float
    cells: int
    step: int = 0
    unit: str = ""
    """For dates, what the values count from 1970, as NumPy names it: s, D or M."""
    labels: Sequence[str] = ()
    """For categories, the name of each value."""
    cuts: Sequence[float] = ()
    """For cells of unequal widths, the edges between them."""

    def __post_init__(self) -> None:
        # They come back from JSON as lists.
        object.__setattr__(self, "labels", tuple(self.labels))
        object.__setattr__(self, "cuts", tuple(self.cuts))

    def to_json(self) -> dict[str, Any]:
        """Without `cuts` if it has none, as stored experiments are found again by this."""
        return {k: v for k, v in dataclasses.asdict(self).items() if v or k != "cuts"}

    @property
    def values(self) -> int:
        """How many values a whole-number axis can take."""
        return int(self.hi - self.lo) // self.step + 1

    @functools.cached_property
    def edges(self) -> NDArray[np.float64]:
        """Each cell's lowest value, then where a next cell would start."""
        if self.cuts:
            return np.array([self.lo, *self.cuts, self.hi + self.step], float)
        if not self.step:
            return np.linspace(self.lo, self.hi, self.cells + 1)
        each, spare = divmod(self.values, self.cells)
        cell = np.arange(self.cells + 1)
        return float(self.lo) + float(self.step) * (cell * each + cell * spare // self.cells)

    def cell_of(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Values beyond the bounds go to the nearest cell."""
        edges, last = self.edges, self.cells - 1
        if not last:
            return np.zeros(len(values), np.intp)
        # Arithmetic is far quicker than a search, which is left for values at an edge or outside.
        with np.errstate(all="ignore"):
            guess = (values - edges[0]) / (edges[-1] - edges[0]) * self.cells
            cells: NDArray[np.intp] = guess.astype(np.intp).clip(0, last)
        missed = np.flatnonzero((values < edges[cells]) | (values >= edges[1:][cells]))
        cells[missed] = np.searchsorted(edges[1:-1], values[missed], side="right")
        return cells

    def end(self, value: float) -> End:
        """A value as bounds give it."""
        return np.int64(value).astype(f"datetime64[{self.unit}]") if self.unit else value

    def shown(self, values: NDArray[np.float64]) -> list[float] | list[str]:
        """Values as the data has them: numbers, dates or categories."""
        if self.labels:
            return [self.labels[int(value)] for value in values]
        if self.unit:
            values = values.astype(np.int64).astype(f"datetime64[{self.unit}]").astype(str)
        return list(values.tolist())

    def span(self, first: NDArray[np.int64], last: NDArray[np.int64]) -> NDArray[np.float64]:
        """The lowest and highest values of ranges of cells, as two rows."""
        edges = self.edges
        return np.stack([edges[first], edges[last + 1] - self.step])


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: NDArray[np.int64]
    axes: tuple[Axis, ...]
    notes: tuple[str, ...] = ()
    """What a reader of the results should know about how the counts were made."""

    def coarsened(self, shape: tuple[int, ...]) -> "Histogram":
        """Sum equal blocks of neighbouring cells, as DPBench does."""
        source = self.counts.shape
        shape = fit_domain(shape, len(source))
        if any(have % want for have, want in zip(source, shape, strict=True)):
            halved = tuple(side // 2 if side % 2 == 0 else side for side in source)
            raise InputError(
                f"Counts in {domain_text(source)} cells cannot be merged evenly into "
                f"{domain_text(shape)}. Choose a size that divides it, such as "
                f"{domain_text(halved)}.",
                "domain",
            )
        blocks = [n for have, want in zip(source, shape, strict=True) for n in (want, have // want)]
        counts = self.counts.reshape(blocks).sum(axis=tuple(range(1, len(blocks), 2)))
        axes = [dataclasses.replace(a, cells=n) for a, n in zip(self.axes, shape, strict=True)]
        return Histogram(counts, tuple(axes), self.notes)


def domain_text(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


def fit_domain(shape: tuple[int, ...], dimensions: int) -> tuple[int, ...]:
    """Check a requested domain against the data's dimensions and the limit on cells."""
    if len(shape) != dimensions:
        example = "one size, such as 512" if dimensions == 1 else "two sizes, such as 64x64"
        raise InputError(
            f"The domain {domain_text(shape)} does not fit {dimensions}D data. Give {example}.",
            "domain",
        )
    if min(shape) < 1:
        raise InputError(
            f"A domain of {domain_text(shape)} has no cells. Give sizes of 1 or more.", "domain"
        )
    if math.prod(shape) > MAX_CELLS:
        raise InputError(
            f"A domain of {domain_text(shape)} is past the limit of {MAX_CELLS:,} cells. "
            "Choose fewer.",
            "domain",
        )
    return shape
