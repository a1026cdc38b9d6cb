"""Rows grouped by the person whom they belong to, and a cap on each person's rows."""

import functools
import hashlib
import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np

from dpcomp.privacy.noise import Ints

MAX_ROWS = 50_000_000
_SHARES_LOST = (0.4, 0.15, 0.05, 0.015, 0.004, 0)
_PADDED_NUMBER = re.compile(r"^0*([1-9]\d*|0)([.,]0{1,2})?$")


def person_key(name: str) -> str:
    """7 and 07.0 are one person. To split a person would overstate the protection."""
    return _PADDED_NUMBER.sub(r"\1", name)


@dataclass(frozen=True, eq=False)
class People:
    sizes: Ints
    """Each person's number of rows, rising. It holds no identifier."""
    rows: Ints
    """A whole number for each row, such as its cell, person by person."""

    @classmethod
    def grouping(cls, rows: Ints, person_of_row: Ints) -> Self:
        """The order of the rows makes no difference."""
        sizes = np.bincount(person_of_row)
        order = np.lexsort((rows, person_of_row, sizes[person_of_row]))
        return cls(np.sort(sizes[sizes > 0]), rows[order].astype(np.min_scalar_type(rows.max())))

    def __len__(self) -> int:
        return len(self.sizes)

    @functools.cached_property
    def key(self) -> str:
        numbers = np.concatenate(
            [[len(self)], self.sizes, self.rows], dtype="<i8", casting="unsafe"
        )
        return hashlib.sha256(numbers.data).hexdigest()

    @property
    def most_rows(self) -> int:
        return int(self.sizes[-1])

    @property
    def seconds_to_cap(self) -> float:
        return 6e-4 + 1.2e-8 * len(self.rows)

    @functools.cached_property
    def _by_size(self) -> list[Ints]:
        """For each number of rows, the people who have it × their rows."""
        sizes, people = np.unique(self.sizes, return_counts=True)
        blocks = np.split(self.rows, np.cumsum(sizes * people)[:-1])
        return [block.reshape(-1, size) for block, size in zip(blocks, sizes, strict=True)]

    def capped(self, cap: int, rng: np.random.Generator) -> Ints:
        """At most `cap` rows of each person, chosen uniformly."""
        kept = (x if x.shape[1] <= cap else rng.permuted(x, axis=1)[:, :cap] for x in self._by_size)
        return np.concatenate([block.ravel() for block in kept])

    def earliest(self, cap: int) -> Ints:
        """The `cap` lowest rows of each person. In a stream, no later row decides what is kept."""
        return np.concatenate([block[:, :cap].ravel() for block in self._by_size])

    def usual_caps(self) -> list[int]:
        """One row, and the least caps that lose at most each of some shares of the rows."""
        caps = range(1, self.most_rows + 1)

        def kept(cap: int) -> int:
            return int(np.minimum(self.sizes, cap).sum())

        least = (bisect_left(caps, (1 - x) * len(self.rows), key=kept) for x in _SHARES_LOST)
        return sorted({1, *(caps[place] for place in least)})
