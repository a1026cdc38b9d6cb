"""A task's ranking score against epsilon."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dpcomp.bench.results import Row, best_choices, epsilon_of, is_contender
from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.theme import (
    GREY,
    Figure,
    as_text,
    axis,
    error_bars,
    figure,
    log_axis,
    mark_of,
    scatter,
)
from dpcomp.dashboard.links import link_to
from dpcomp.export import entry_name, figure_text
from dpcomp.privacy.targets import PURE, Target

_MOST_LABELLED_EPSILONS = 10


def frontier_figure(
    rows: Sequence[Row], task: Task, target: Target = PURE, *, has_links: bool = True
) -> Figure:
    """Each algorithm is drawn at its best cap."""
    rows = best_choices(task, rows, "cap")
    lines: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not row["unranked"]:
            lines[entry_name(row)].append(row)
    # Grey lines first, so that coloured ones are drawn over them.
    ordered = sorted(lines.values(), key=_ever_contends)
    epsilons = sorted({target.level(epsilon_of(row)) for row in rows} - {0})
    score = task.score_words
    means = [row[f"{task.ranked_by}_mean"] for points in ordered for row in points]
    ticks = {"tickvals": epsilons, "ticktext": [f"{each:g}" for each in epsilons]}
    return figure(
        [_line(points, task, target, has_links) for points in ordered],
        xaxis=axis(
            f"{target.name}: smaller is more private",
            type="log",
            **(ticks if len(epsilons) <= _MOST_LABELLED_EPSILONS else {}),
        ),
        yaxis=log_axis(score.axis, means) if score.is_logarithmic else axis(score.axis),
        showlegend=True,
        # Keeps the reader's zoom while results arrive.
        uirevision="frontier",
    )


def _ever_contends(points: list[Row]) -> bool:
    return any(map(is_contender, points))


def _line(points: list[Row], task: Task, target: Target, has_links: bool) -> dict[str, Any]:
    points = sorted(points, key=epsilon_of)
    levels = [target.level(epsilon_of(point)) or None for point in points]
    label = points[0]["algorithm"]
    mark, leads = mark_of(label), _ever_contends(points)
    colour = mark.colour if leads else GREY
    means = [point[f"{task.ranked_by}_mean"] for point in points]
    margins = [point[f"{task.ranked_by}_margin"] or 0 for point in points]
    bars = error_bars(means, margins, is_log=task.score_words.is_logarithmic)
    return scatter("lines+markers", levels, means) | {
        "name": as_text(name := entry_name(points[0])) + ("*" if points[0]["public"] else ""),
        "legendrank": 1 if leads else 2,
        # Read by plots.js.
        "meta": {"inWideLegendOnly": not leads},
        "error_y": bars | {"color": colour},
        "line": {
            "color": colour,
            "width": 2.25 if leads else 1,
            "dash": "solid" if name == label else "dash",
        },
        "marker": {"color": colour, "symbol": mark.symbol, "size": 9 if leads else 6},
        "hoverinfo": "text",
        "hovertext": [
            _hover(point, task, target) + " Click to see a release." * has_links for point in points
        ],
        "customdata": [link_to(point, " ".join(task.choices)) for point in points if has_links],
    }


def _hover(point: Row, task: Task, target: Target) -> str:
    mean, margin = (figure_text(point[f"{task.ranked_by}_{x}"]) for x in ("mean", "margin"))
    score = task.score_words
    amount = as_text(f"{score.heading} {mean} ± {margin} {score.unit}").rstrip()
    where = f"<b>{as_text(entry_name(point))}</b> at {target.words(epsilon_of(point))}"
    where += f", cap {point['cap']:,}" if point.get("cap") else ""
    return f"{where}<br>{amount}<br>{point['trials']:,} trials."
