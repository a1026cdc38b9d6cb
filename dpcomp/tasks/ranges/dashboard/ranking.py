"""Result rows arranged as the page's tables show them."""

from collections import defaultdict
from collections.abc import Sequence

from dpcomp.bench.results import Row, epsilon_of


def leaders(rows: Sequence[Row]) -> list[Row]:
    """The best row at each epsilon. Its `leaders` are the competitive ones, lowest error first."""
    found: dict[float, list[Row]] = defaultdict(list)
    for row in sorted((row for row in rows if row["competitive"]), key=lambda r: r["rmse_mean"]):
        found[epsilon_of(row)].append(row)
    return [found[epsilon][0] | {"leaders": found[epsilon]} for epsilon in sorted(found)]


def lines(rows: Sequence[Row], epsilons: Sequence[float]) -> list[Row]:
    """Each algorithm's first row. Its `cells` have None at an epsilon that has no result yet."""
    by_label: dict[str, dict[float, Row]] = defaultdict(dict)
    for row in rows:
        by_label[row["algorithm"]][epsilon_of(row)] = row
    found = [
        next(iter(points.values())) | {"cells": [*map(points.get, epsilons)]}
        for points in by_label.values()
    ]
    return sorted(found, key=lambda line: bool(line["unranked"]))
