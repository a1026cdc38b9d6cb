"""Reading the contest between ClientEns and CuratorEns from rows of results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.bench.results import Row

_EXTENT = ("classes", "attributes", "size")


@dataclass(frozen=True)
class Difference:
    client: Row
    curator: Row

    @property
    def lead(self) -> float:
        """CuratorEns's accuracy minus ClientEns's."""
        return float(self.curator["accuracy_mean"] - self.client["accuracy_mean"])

    @property
    def is_significant(self) -> bool:
        """Where the two are the only entries, whether the contest's t test tells them apart."""
        return not (self.client["competitive"] and self.curator["competitive"])


def differences(rows: Sequence[Row], keys: Sequence[str]) -> dict[tuple[Any, ...], Difference]:
    """For each value of `keys`, the two ensembles with the first parameters that were asked for."""
    first = next((row for row in rows if row["scheme"] == "clientens"), None)
    if first is None:
        return {}
    held = [name for name in _EXTENT if name not in keys]
    rival = first["algorithm"].replace("clientens", "curatorens", 1)
    found = {
        (row["algorithm"], tuple(row[key] for key in keys)): row
        for row in rows
        if all(row.get(name) == first.get(name) for name in held)
    }
    return {
        place: Difference(row, found[rival, place])
        for (label, place), row in found.items()
        if label == first["algorithm"] and (rival, place) in found
    }


def cross_over(rows: Sequence[Row]) -> float | None:
    """The epsilon from which CuratorEns stays ahead, if ClientEns leads just below it.

    It is interpolated on the logarithm of epsilon, as the figure's lines are.
    """
    leads = sorted((key[0], each.lead) for key, each in differences(rows, ["epsilon"]).items())
    behind = [index for index, (_, lead) in enumerate(leads) if lead <= 0]
    if not behind or behind[-1] == len(leads) - 1:
        return None
    (low, before), (high, after) = leads[behind[-1] : behind[-1] + 2]
    return float(low * math.pow(high / low, before / (before - after)))
