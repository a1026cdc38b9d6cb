"""Range queries, answered from running sums and never through a query matrix."""

import functools
import hashlib
import itertools
import math
from typing import TypeVar

import numpy as np

from dpcomp.privacy.noise import Floats, Ints

Shape = tuple[int, ...]

_SAMPLED_PER_EDGE, _LEAST_SAMPLED, _MOST_SAMPLED = 16, 2**12, 2**20
_Array = TypeVar("_Array", Floats, Ints)


def read_only(array: _Array) -> _Array:
    """A view for contestants, who must not change the data or queries that they are scored on."""
    view = array.view()
    view.flags.writeable = False
    return view


def running_sums(cells: Floats, dimensions: int) -> Floats:
    """Prefix sums, or a summed-area table, over the last axes. Each starts with a zero."""
    batch, shape = cells.shape[:-dimensions], cells.shape[-dimensions:]
    sums = np.zeros((*batch, *(side + 1 for side in shape)))
    inner = sums[(slice(None),) * len(batch) + (slice(1, None),) * dimensions]
    np.cumsum(cells, axis=-1, out=inner)
    for axis in range(2, dimensions + 1):
        np.cumsum(inner, axis=-axis, out=inner)
    return sums


class Workload:
    """Range queries over a domain. `lo` and `hi` are queries x dimensions, ends included."""

    def __init__(self, shape: Shape, lo: Ints, hi: Ints) -> None:
        self.shape = shape
        self._lo, self._hi = lo, hi

    @property
    def lo(self) -> Ints:
        return read_only(self._lo)

    @property
    def hi(self) -> Ints:
        return read_only(self._hi)

    def __len__(self) -> int:
        return len(self.lo)

    @functools.cached_property
    def key(self) -> str:
        """Identifies the domain and the queries by their content."""
        ends = np.concatenate([[self.shape], self.lo, self.hi]).astype("<i8")
        return hashlib.sha256(repr(ends.shape).encode() + ends.tobytes()).hexdigest()

    @property
    def listed(self) -> "Workload":
        """The queries for an algorithm to go through one by one."""
        return self

    def take(self, indices: Ints) -> "Workload":
        return Workload(self.shape, self.lo[indices], self.hi[indices])

    def answer(self, cells: Floats) -> Floats:
        """Every query's answer. Axes before the domain's are kept as batch axes."""
        return self.answer_from(running_sums(cells, len(self.shape)))

    def answer_from(self, sums: Floats) -> Floats:
        """The answers, given the cells' running sums."""
        sums = sums.reshape(*sums.shape[: -len(self.shape)], -1)
        answers = np.zeros((*sums.shape[:-1], len(self)))
        for add_or_subtract, corner in self._corners:
            add_or_subtract(answers, sums.take(corner, axis=-1), out=answers)
        return answers

    def spread(self, values: Floats) -> Floats:
        """For each cell, the sum of the values of the queries that hold it."""
        padded = [side + 1 for side in self.shape]
        changes = np.zeros(math.prod(padded))
        for add_or_subtract, corner in self._corners:
            add_or_subtract(changes, np.bincount(corner, values, len(changes)), out=changes)
        cells: Floats = changes.reshape(padded) * (-1) ** len(self.shape)
        for axis in range(cells.ndim):
            cells = cells.cumsum(axis=axis)
        return cells[tuple(map(slice, self.shape))]

    @functools.cached_property
    def _corners(self) -> list[tuple[np.ufunc, Ints]]:
        """Inclusion and exclusion: where each query's corners lie in the running sums."""
        ends = (self.hi + 1, self.lo)
        return [
            (
                np.subtract if sum(lows) % 2 else np.add,
                np.ravel_multi_index(
                    [ends[low][:, axis] for axis, low in enumerate(lows)],
                    [side + 1 for side in self.shape],
                ),
            )
            for lows in itertools.product((0, 1), repeat=len(self.shape))
        ]


class AllRanges(Workload):
    """Every range of a domain. There can be billions, so they are listed only on demand."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._per_axis = [side * (side + 1) // 2 for side in shape]

    @property
    def lo(self) -> Ints:
        return self._all.lo

    @property
    def hi(self) -> Ints:
        return self._all.hi

    def __len__(self) -> int:
        return int(np.prod(self._per_axis))

    @functools.cached_property
    def key(self) -> str:
        return f"all-ranges {self.shape}"

    @functools.cached_property
    def _all(self) -> Workload:
        return self.take(np.arange(len(self)))

    @functools.cached_property
    def listed(self) -> Workload:
        """Of too many ranges, a fixed sample that still ends at nearly every edge of a cell."""
        enough = min(max(_LEAST_SAMPLED, _SAMPLED_PER_EDGE * sum(self.shape)), _MOST_SAMPLED)
        if len(self) <= enough:
            return self._all
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), enough, replace=False)))

    def take(self, indices: Ints) -> Workload:
        """Along each axis, ranges are numbered by their last cell and then their first."""
        lo, hi = [], []
        for side, index in zip(self.shape, np.unravel_index(indices, self._per_axis), strict=True):
            ending_before = np.cumsum(np.arange(side))
            hi.append(np.searchsorted(ending_before, index, side="right") - 1)
            lo.append(index - ending_before[hi[-1]])
        return Workload(self.shape, np.stack(lo, axis=1), np.stack(hi, axis=1))
