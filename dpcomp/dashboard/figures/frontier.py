"""A task's ranking score against epsilon."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dpcomp.bench.results import Row
from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.theme import (
    GREY,
    Figure,
    as_text,
    axis,
    error_bars,
    figure,
    mark_of,
    scatter,
)
from dpcomp.dashboard.links import release_query
from dpcomp.export import figure_text

_MOST_LABELLED_EPSILONS = 10
_LOGARITHMIC = {"type": "log", "minorloglabels": "complete"}


def frontier_figure(rows: Sequence[Row], task: Task, *, has_links: bool = True) -> Figure:
    lines: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not row["unranked"]:
            lines[row["algorithm"]].append(row)
    # Grey lines first, so that coloured ones are drawn over them.
    ordered = sorted(lines.values(), key=_is_ever_competitive)
    epsilons = sorted({row["epsilon"] for row in rows if row["epsilon"]})
    score = task.score_words
    ticks = {"tickvals": epsilons, "ticktext": [f"{each:g}" for each in epsilons]}
    return figure(
        [_line(points, task, has_links) for points in ordered],
        xaxis=axis(
            "Epsilon (ε): smaller is more private",
            type="log",
            **(ticks if len(epsilons) <= _MOST_LABELLED_EPSILONS else {}),
        ),
        yaxis=axis(score.axis, **(_LOGARITHMIC if score.is_logarithmic else {})),
        showlegend=True,
        # Keeps the reader's zoom while results arrive.
        uirevision="frontier",
    )


def _is_ever_competitive(points: list[Row]) -> bool:
    return any(point["competitive"] for point in points)


def _line(points: list[Row], task: Task, has_links: bool) -> dict[str, Any]:
    label = points[0]["algorithm"]
    mark, leads = mark_of(label), _is_ever_competitive(points)
    colour = mark.colour if leads else GREY
    means = [point[f"{task.ranked_by}_mean"] for point in points]
    margins = [point[f"{task.ranked_by}_margin"] or 0 for point in points]
    bars = error_bars(means, margins, is_log=task.score_words.is_logarithmic)
    return scatter("lines+markers", [point["epsilon"] for point in points], means) | {
        "name": as_text(label) + ("*" if points[0]["public"] else ""),
        "legendrank": 1 if leads else 2,
        # Read by plots.js.
        "meta": {"inWideLegendOnly": not leads},
        "error_y": bars | {"color": colour},
        "line": {"color": colour, "width": 2.25 if leads else 1},
        "marker": {"color": colour, "symbol": mark.symbol, "size": 9 if leads else 6},
        "hoverinfo": "text",
        "hovertext": [
            _hover(point, task) + " Click to see a release." * has_links for point in points
        ],
        "customdata": [release_query(label, point["epsilon"]) for point in points if has_links],
    }


def _hover(point: Row, task: Task) -> str:
    mean, margin = (figure_text(point[f"{task.ranked_by}_{x}"]) for x in ("mean", "margin"))
    score = task.score_words
    amount = as_text(f"{score.heading} {mean} ± {margin} {score.unit}").rstrip()
    where = f"<b>{as_text(point['algorithm'])}</b> at ε = {point['epsilon'] or 0:g}"
    return f"{where}<br>{amount}<br>{point['trials']:,} trials."
