"""Rows of results as lines: one for each combination of what varies beside the x axis."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dpcomp.bench.results import Row, varied_within
from dpcomp.bench.task import title_of
from dpcomp.dashboard.figures.theme import GREY, Trace, as_text, mark_of, scatter
from dpcomp.dashboard.links import link_to
from dpcomp.tasks.labelled.words import option_words, value_text

# Dots are kept for lines of reference.
_DASHES = ("solid", "dash", "dashdot", "longdash", "longdashdot")


def split_series(
    rows: Sequence[Row], by: str, may_vary: Sequence[str]
) -> list[tuple[list[Row], Trace]]:
    """Each series with its look. `by` decides the colour, and what else varies the dashes."""
    varied = varied_within(rows, by, may_vary)
    groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        groups[row[by]][option_words(row, varied)].append(row)
    series = []
    for kind, variants in groups.items():
        mark = mark_of(kind)
        for number, (words, members) in enumerate(variants.items()):
            look = {
                "name": as_text(f"{title_of(kind)}, {words}" if words else title_of(kind)),
                "line": {"color": mark.colour, "width": 2, "dash": _DASHES[number % len(_DASHES)]},
                "marker": {"symbol": mark.symbol + "-open" * (number % 2), "size": 8},
            }
            series.append((members, look))
    return series


def points(rows: Sequence[Row], x: str, y: str, look: Trace, margin: str | None = None) -> Trace:
    """A click on one opens its first trial."""
    trace = scatter("lines+markers", [row[x] for row in rows], [row[y] for row in rows]) | {
        "customdata": [trial_link(row) for row in rows],
        "text": [f"{x} {value_text(row[x])}; trials: {row['trials']:,}" for row in rows],
        "hovertemplate": "%{fullData.name}: %{y}<br>%{text}<extra></extra>",
    }
    if margin:
        widths = [row[margin] or 0 for row in rows]
        trace["error_y"] = {"array": widths, "thickness": 1, "width": 3}
    return trace | look


def trial_link(row: Row) -> str:
    return link_to(row, "sites learner" if "sites" in row else "classes attributes size")


def baseline(name: str, xs: Sequence[Any], ys: Sequence[float], dash: str) -> Trace:
    return scatter("lines" if len(xs) > 1 else "markers", xs, ys, name=name) | {
        "line": {"color": GREY, "width": 2, "dash": dash},
        "hovertemplate": "%{fullData.name}: %{y}<extra></extra>",
    }
