"""Result rows arranged as the page's tables show them."""

from collections import defaultdict
from collections.abc import Sequence

from dpcomp.bench.results import Row, epsilon_of
from dpcomp.export import entry_name


def lines(rows: Sequence[Row], epsilons: Sequence[float]) -> list[Row]:
    """Each algorithm's first row. Its `cells` have None at an epsilon that has no result yet."""
    by_label: dict[str, dict[float, Row]] = defaultdict(dict)
    for row in rows:
        by_label[entry_name(row)][epsilon_of(row)] = row
    order = {
        label: place for place, label in enumerate(dict.fromkeys(x["algorithm"] for x in rows))
    }
    found = [
        next(iter(points.values())) | {"cells": [*map(points.get, epsilons)]}
        for points in by_label.values()
    ]
    return sorted(found, key=lambda line: (bool(line["unranked"]), order[line["algorithm"]]))
