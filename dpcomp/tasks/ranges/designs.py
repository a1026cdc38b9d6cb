"""Synthetic histograms, mixed from a few shapes: `bell:x=30:width=10,spikes:weight=0.5`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms.registry import join_label, split_label
from dpcomp.errors import InputError, blame
from dpcomp.planning.common_options import parse_seed
from dpcomp.planning.histogram_options import parse_domain
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.spelling import as_bounded, as_items
from dpcomp.tables.histogram import MAX_CELLS, domain_text
from dpcomp.tasks.ranges.options import parse_scale

KINDS = {
    "bell": "a smooth hill",
    "block": "a plateau with steep sides",
    "tail": "a peak that falls away slowly",
    "spikes": "a few crowded cells",
    "flat": "the same everywhere",
}
MAX_PARTS = 16

_SPIKES = 8
_LIMITS = {"x": (0, 100), "y": (0, 100), "width": (0.01, 100), "weight": (0.001, 1000)}


@dataclass(frozen=True)
class Part:
    """Places and the width are percentages of a side. Parts share the records by weight."""

    kind: str
    x: float = 50
    y: float = 50
    width: float = 20
    weight: float = 1

    @classmethod
    def parse(cls, label: str) -> "Part":
        kind, given = split_label(label)
        if kind not in KINDS:
            raise InputError(f"There is no shape “{kind}”. Choose from {', '.join(KINDS)}.")
        if unknown := given.keys() - _LIMITS:
            raise InputError(f"A shape has no “{min(unknown)}”. It takes {', '.join(_LIMITS)}.")
        return cls(kind, **{key: as_bounded(x, key, *_LIMITS[key]) for key, x in given.items()})

    def __str__(self) -> str:
        changed = {name: x for name in _LIMITS if (x := getattr(self, name)) != getattr(Part, name)}
        return join_label(self.kind, changed)

    def shares(self, domain: Sequence[int], rng: np.random.Generator) -> Floats:
        places = zip(domain, (self.x, self.y), strict=False)
        heights = math.prod(np.ix_(*(self._profile(side, place) for side, place in places)))
        shares: Floats = np.ravel(heights) / np.sum(heights)
        if self.kind == "spikes":
            cells = rng.choice(len(shares), _SPIKES, p=shares)
            shares = np.bincount(cells, rng.dirichlet(np.ones(_SPIKES)), len(shares)).astype(float)
        return shares

    def _profile(self, side: int, place: float) -> Floats:
        # Measured from the middle of a cell, so that even the narrowest shape fills one.
        centre = min(side - 1, math.floor(side * place / 100))
        away: Floats = (np.arange(side) - centre) / (side * self.width / 200)
        if self.kind == "bell":
            return np.exp(-2 * away**2)
        if self.kind == "tail":
            return np.where(away >= 0, 1 / (1 + 2 * np.abs(away)) ** 2, 0)
        return np.ones(side) if self.kind == "flat" else (np.abs(away) <= 1).astype(float)


@dataclass(frozen=True)
class Design:
    parts: Sequence[Part]
    domain: tuple[int, ...]
    records: int
    seed: int

    @classmethod
    def parse(cls, parts: Any, domain: Any, records: Any, seed: Any) -> "Design":
        with blame("parts"):
            if not 1 <= len(labels := as_items(parts)) <= MAX_PARTS:
                raise InputError(f"Choose from 1 to {MAX_PARTS} shapes.")
            read = [*map(Part.parse, labels)]
        with blame("domain"):
            sides = parse_domain(domain)
            if not 1 <= len(sides) <= 2 or math.prod(sides) > MAX_CELLS:
                raise InputError(f"Give one or two sides, with up to {MAX_CELLS:,} cells in all.")
        with blame("records"):
            count = parse_scale(records)
        with blame("seed"):
            return cls(read, sides, count, parse_seed(seed))

    def __str__(self) -> str:
        return (
            f"Synthetic: {self.records:,} records in {domain_text(self.domain)} cells, drawn with "
            f"seed {self.seed} from {', '.join(map(str, self.parts))}."
        )

    def counts(self) -> Ints:
        rng = np.random.default_rng(self.seed)
        mixed = np.sum([part.weight * part.shares(self.domain, rng) for part in self.parts], axis=0)
        counts, occupied = np.zeros(len(mixed), np.int64), mixed > 0
        counts[occupied] = rng.multinomial(self.records, mixed[occupied] / mixed.sum())
        return counts.reshape(self.domain)
