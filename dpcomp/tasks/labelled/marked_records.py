"""All the records of a problem, with their stored form and their splits."""

import functools
import hashlib
import io
import json
from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np

from dpcomp.algorithms.records import Attribute, Records
from dpcomp.bench.task import content_key
from dpcomp.privacy.noise import Flags, Ints


@dataclass(frozen=True, eq=False)
class MarkedRecords:
    records: Records
    is_test: Flags | None = None
    """A split that came with the data."""
    sites: Ints | None = None
    """Each record's site, where they came with the data."""

    @functools.cached_property
    def key(self) -> str:
        digests = {
            name: hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()
            for name, array in self._arrays.items()
        }
        return content_key(self._schema, digests)

    @property
    def _schema(self) -> dict[str, Any]:
        records = self.records
        return {"attributes": [*map(astuple, records.attributes)], "classes": records.classes}

    @property
    def _arrays(self) -> dict[str, Any]:
        arrays = {
            "values": (self.records.values, "<f8"),
            "labels": (self.records.labels, "<i8"),
            "is_test": (self.is_test, "?"),
            "sites": (self.sites, "<i8"),
        }
        return {name: np.asarray(a, kind) for name, (a, kind) in arrays.items() if a is not None}

    def take(self, chosen: Ints) -> Self:
        return type(self)(
            self.records.take(chosen),
            None if self.is_test is None else self.is_test[chosen],
            None if self.sites is None else self.sites[chosen],
        )

    def to_bytes(self, **facts: Any) -> bytes:
        """`facts` are the rest of the problem, as JSON values."""
        stored = io.BytesIO()
        np.savez_compressed(stored, about=json.dumps([self._schema, facts]), **self._arrays)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> tuple[Self, dict[str, Any]]:
        arrays = dict(np.load(io.BytesIO(stored), allow_pickle=False))
        schema, facts = json.loads(str(arrays.pop("about")))
        attributes = tuple(
            Attribute(lo, hi, None if taxonomy is None else tuple(map(tuple, taxonomy)))
            for lo, hi, taxonomy in schema["attributes"]
        )
        records = Records(attributes, schema["classes"], arrays.pop("values"), arrays.pop("labels"))
        return cls(records, **arrays), facts


def by_class(labels: Ints, rng: np.random.Generator) -> Ints:
    """The records' numbers, class after class, and shuffled within each."""
    shuffled = rng.permutation(len(labels))
    return shuffled[labels[shuffled].astype(np.int16).argsort(kind="stable")]


def deal(labels: Ints, hands: int, rng: np.random.Generator) -> Ints:
    """A hand for each record, such that every class is spread evenly over the hands."""
    dealt = np.empty(len(labels), np.int64)
    dealt[by_class(labels, rng)] = np.arange(len(labels)) % hands
    return dealt


def spread(labels: Ints, count: int, rng: np.random.Generator) -> Flags:
    """Choose `count` records, from each class in proportion to its size."""
    chosen = np.zeros(len(labels), bool)
    chosen[by_class(labels, rng)[(2 * np.arange(count) + 1) * len(labels) // (2 * count)]] = True
    return chosen
