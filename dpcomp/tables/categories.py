"""A column read as categories."""

import itertools
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.privacy.noise import Ints
from dpcomp.tables.cells import MISSING, Texts, answers, fold, quote

_SPELLINGS_PER_CATEGORY = 8


@dataclass(frozen=True, eq=False)
class Categories:
    names: tuple[str, ...]
    codes: Ints
    """For each row, its place in `names`, or -1 where it has no value."""
    notes: tuple[str, ...] = ()

    def among(self, rows: Ints) -> Self:
        """Those of these rows alone, none of which is without a value."""
        present, codes = np.unique(self.codes[rows], return_inverse=True)
        return type(self)(tuple(self.names[code] for code in present), codes, self.notes)


class Collector:
    """Gathers one column, run by run. Letter case and spacing do not tell categories apart."""

    def __init__(
        self,
        name: str,
        most: int,
        known: Collection[str],
        gaps: Collection[str],
        *,
        is_literal: bool,
    ) -> None:
        """`known` are categories for certain, and `gaps` mean that a value is missing.

        In a column that `is_literal`, the usual markers, such as NA, are categories too.
        """
        self._missing = re.compile("") if is_literal else MISSING
        self._gaps = set(map(fold, gaps))
        self.name = name
        self._most = most
        self._answers = set(map(fold, known))
        self._spellings: dict[str, int] = {}
        self._runs: list[NDArray[np.int32]] = []

    @property
    def _has_too_many(self) -> bool:
        return len(self._spellings) > _SPELLINGS_PER_CATEGORY * self._most

    def add(self, column: Texts) -> None:
        if self._has_too_many:
            return
        codes, texts = pd.factorize(column)
        known = self._spellings
        places = [known.setdefault(" ".join(str(text).split()), len(known)) for text in texts]
        self._runs.append(np.array(places, np.int32)[codes])

    def categories(self) -> Categories | None:
        if self._has_too_many:
            return None
        folded = {spelling: fold(spelling) for spelling in self._spellings}
        known = self._answers | answers("+" in folded)
        spelt: dict[str, list[str]] = {}
        for spelling, key in folded.items():
            if key not in self._gaps and (key in known or not self._missing.fullmatch(key)):
                spelt.setdefault(key, []).append(spelling)
        if len(spelt) > self._most:
            return None
        ordered = sorted(spelt, key=lambda key: (_as_number(key), key))
        places = {key: place for place, key in enumerate(ordered)}
        recoded = np.array([places.get(key, -1) for key in folded.values()])
        names = tuple(spelt[key][0] for key in ordered)
        gaps = [spelling for spelling, key in folded.items() if key not in spelt]
        notes = tuple(self._doubts(spelt, names, gaps))
        return Categories(names, recoded[np.concatenate(self._runs)], notes)

    def _doubts(
        self, spelt: Mapping[str, list[str]], names: Sequence[str], gaps: Sequence[str]
    ) -> Iterator[str]:
        column = f"Column {self.name!r}"
        if merged := next((each for each in spelt.values() if len(each) > 1), None):
            yield f"{column} has {quote(merged[0])} and {quote(merged[1])}, which count as one."
        alike = (
            p for p in itertools.pairwise(names) if _as_number(p[0]) == _as_number(p[1]) < math.inf
        )
        if pair := next(alike, None):
            yield f"{column} has {quote(pair[0])} and {quote(pair[1])}, which count as two."
        if word := next((gap for gap in gaps if gap.isalpha() and gap != "nan"), None):
            yield f"{column} has {quote(word)}, which is read as no value."


def _as_number(text: str) -> float:
    """Codes that are numbers are put in their order, before all other texts."""
    try:
        return min(math.inf, float(text.replace(",", ".")))
    except ValueError:
        return math.inf
