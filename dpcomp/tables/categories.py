"""A column read as categories."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.algorithms.noise import Floats, Ints
from dpcomp.tables.cells import MISSING, fold, quote

# In a column of numbers these mean "no value". Among categories they are answers.
_ANSWERS = {"none", "nil"}
_SPELLINGS_PER_CATEGORY = 8


@dataclass(frozen=True, eq=False)
class Categories:
    names: tuple[str, ...]
    codes: Ints
    """For each row, its place in `names`, or -1 where it has no value."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of_numbers(cls, values: Floats) -> Self:
        codes, distinct = pd.factorize(values, sort=True)
        return cls(tuple(repr(value).removesuffix(".0") for value in distinct.tolist()), codes)

    def among(self, rows: Ints) -> Self:
        """Those of these rows alone, none of which is without a value."""
        present, codes = np.unique(self.codes[rows], return_inverse=True)
        return type(self)(tuple(self.names[code] for code in present), codes, self.notes)


class Collector:
    """Gathers one column, run by run. Letter case and spacing do not tell categories apart."""

    def __init__(self, name: str, most: int) -> None:
        self.name = name
        self._most = most
        self._spellings: dict[str, int] = {}
        self._runs: list[Ints] = []

    @property
    def _has_too_many(self) -> bool:
        return len(self._spellings) > _SPELLINGS_PER_CATEGORY * self._most

    def add(self, column: NDArray[Any]) -> None:
        if self._has_too_many:
            return
        codes, texts = pd.factorize(column, use_na_sentinel=False)
        known = self._spellings
        places = [known.setdefault(" ".join(str(text).split()), len(known)) for text in texts]
        self._runs.append(np.array(places, np.int64)[codes])

    def categories(self) -> Categories | None:
        if self._has_too_many:
            return None
        folded = {spelling: fold(spelling) for spelling in self._spellings}
        answers = _ANSWERS | ({"-", "−"} if "+" in folded else set())
        spelt: dict[str, list[str]] = {}
        for spelling, key in folded.items():
            if key in answers or not MISSING.fullmatch(key):
                spelt.setdefault(key, []).append(spelling)
        if len(spelt) > self._most:
            return None
        places = {key: place for place, key in enumerate(sorted(spelt))}
        recoded = np.array([places.get(key, -1) for key in folded.values()])
        merged = next((each for each in spelt.values() if len(each) > 1), None)
        notes = merged and [
            f"Column {self.name!r} spells a category in several ways, as in {quote(merged[0])} "
            f"and {quote(merged[1])}. They count as one."
        ]
        names = tuple(spelt[key][0] for key in places)
        return Categories(names, recoded[np.concatenate(self._runs)], tuple(notes or ()))
