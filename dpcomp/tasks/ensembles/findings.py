"""Reading the contest between ClientEns and CuratorEns from rows of results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.bench.results import Row
from dpcomp.bench.statistics import SIGNIFICANCE
from dpcomp.tasks.ensembles.problem import EXTENT, rival_of


@dataclass(frozen=True)
class Difference:
    client: Row
    curator: Row

    @property
    def lead(self) -> float:
        """CuratorEns's accuracy minus ClientEns's."""
        return float(self.curator["accuracy_mean"] - self.client["accuracy_mean"])

    @property
    def p_value(self) -> float:
        """Of the t test of the two against each other, whatever else ran beside them."""
        return float(self.client["rival_p_value"])

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


def differences(rows: Sequence[Row], keys: Sequence[str]) -> dict[tuple[Any, ...], Difference]:
    """For each value of `keys`, the two ensembles with the first parameters that were asked for."""
    first = next((row for row in rows if row["scheme"] == "clientens"), None)
    if first is None:
        return {}
    held = [name for name in EXTENT if name not in keys]
    rival = rival_of(first["algorithm"])
    found = {
        (row["algorithm"], tuple(row[key] for key in keys)): row
        for row in rows
        if not row["unranked"] and all(row.get(name) == first.get(name) for name in held)
    }
    return {
        place: Difference(row, found[rival, place])
        for (label, place), row in found.items()
        if label == first["algorithm"] and (rival, place) in found
    }


def cross_over(rows: Sequence[Row]) -> float | None:
    """The epsilon from which CuratorEns stays ahead, if each wins significantly on its side.

    It is interpolated on the logarithm of epsilon, as the figure's lines are.
    """
    found = {epsilon: each for (epsilon,), each in differences(rows, ["epsilon"]).items()}
    low = max((epsilon for epsilon, each in found.items() if each.lead <= 0), default=math.inf)
    below = [each for epsilon, each in found.items() if epsilon <= low and each.lead < 0]
    above = [each for epsilon, each in found.items() if epsilon > low]
    if not all(any(each.is_significant for each in side) for side in (below, above)):
        return None
    high = min(epsilon for epsilon in found if epsilon > low)
    before, after = found[low].lead, found[high].lead
    return float(low * math.pow(high / low, before / (before - after)))
