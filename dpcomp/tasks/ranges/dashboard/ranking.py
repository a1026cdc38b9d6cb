"""Result rows arranged as the page's tables show them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dpcomp.bench.results import Row


@dataclass(frozen=True)
class Leaders:
    epsilon: float
    competitive: list[Row]
    """Lowest error first."""

    @property
    def best(self) -> Row:
        return self.competitive[0]


def leaders(rows: Sequence[Row]) -> list[Leaders]:
    found: dict[float, list[Row]] = defaultdict(list)
    for row in sorted((row for row in rows if row["competitive"]), key=lambda r: r["rmse_mean"]):
        found[row["epsilon"]].append(row)
    return [Leaders(epsilon, found[epsilon]) for epsilon in sorted(found)]


@dataclass(frozen=True)
class Line:
    """One algorithm's results, with None at an epsilon that has none yet."""

    label: str
    public: str | None
    unranked: str | None
    cells: list[Row | None]


def lines(rows: Sequence[Row], epsilons: Sequence[float]) -> list[Line]:
    by_label: dict[str, dict[float, Row]] = defaultdict(dict)
    for row in rows:
        by_label[row["algorithm"]][row["epsilon"]] = row
    found = []
    for label, points in by_label.items():
        first = next(iter(points.values()))
        found.append(Line(label, first["public"], first["unranked"], [*map(points.get, epsilons)]))
    return sorted(found, key=lambda line: bool(line.unranked))
