"""The example histograms that ship with DPComp."""

import functools
import gzip
import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from dpcomp.tables.counts import read_npy
from dpcomp.tables.histogram import Axis, Histogram

_FOLDER = files(__name__) / "data"


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    description: str
    credit: str
    licence: str
    axes: list[dict[str, Any]]

    def npy(self) -> bytes:
        return gzip.decompress((_FOLDER / f"{self.name}.npy.gz").read_bytes())

    def histogram(self) -> Histogram:
        counts = read_npy(self.npy()).counts
        sized = zip(self.axes, counts.shape, strict=True)
        return Histogram(counts, tuple(Axis(**axis, cells=cells) for axis, cells in sized))


@functools.cache
def examples() -> dict[str, Example]:
    entries = json.loads((_FOLDER / "index.json").read_bytes())
    return {entry["name"]: Example(**entry) for entry in entries}
