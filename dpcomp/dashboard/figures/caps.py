"""The error against the cap on a person's rows, with its two parts: lost rows and noise."""

from collections.abc import Sequence

from dpcomp.bench.results import Row, best_at_each_cap
from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.theme import (
    INK,
    Figure,
    Trace,
    as_text,
    axis,
    error_bars,
    figure,
    scatter,
)
from dpcomp.dashboard.links import link_to
from dpcomp.export import entry_name, figure_text
from dpcomp.privacy.targets import Target

# Viridis, without its palest end.
_SHADES = ("#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a8b820")


def caps_figure(rows: Sequence[Row], task: Task, target: Target) -> Figure:
    """Rows have `lost_rows`, and the task's score with `lost_` and with `noise_` before it."""
    by_level, score = best_at_each_cap(task, rows), task.ranked_by
    lost = {cap: row for points in by_level.values() for cap, row in sorted(points.items())}
    caps = sorted(lost)
    traces = [
        scatter("lines", caps, [lost[cap][f"lost_{score}"] or None for cap in caps])
        | {"name": "Lost rows alone", "line": {"color": INK, "dash": "dash"}, "hoverinfo": "skip"},
        scatter("lines", [None], [None], name="Noise alone", line={"color": INK, "dash": "dot"}),
    ]
    for place, (epsilon, points) in enumerate(by_level.items()):
        colour = _SHADES[round(place * (len(_SHADES) - 1) / max(len(by_level) - 1, 1))]
        name = f"{target.symbol} = {target.level(epsilon):g}"
        traces += _of_level([*points.values()], task, name, colour)
    totals = [row[f"{score}_mean"] for points in by_level.values() for row in points.values()]
    ticks = {"tickvals": caps, "ticktext": [f"{cap:,}" for cap in caps]}
    # The lost rows' error falls to nothing, which would leave no room for the rest.
    shown = {"autorangeoptions": {"clipmin": min(totals, default=1) / 4}}
    return figure(
        traces,
        xaxis=axis("Cap: the most rows kept of each person", type="log", **ticks),
        yaxis=axis(
            task.score_words.axis, type="log", minorloglabels="complete", dtick="D2", **shown
        ),
        showlegend=True,
        uirevision="caps",
    )


def _of_level(points: Sequence[Row], task: Task, name: str, colour: str) -> list[Trace]:
    caps, totals = [row["cap"] for row in points], [row[f"{task.ranked_by}_mean"] for row in points]
    is_best = [total == min(totals) for total in totals]
    noise = scatter("lines", caps, [row[f"noise_{task.ranked_by}"] for row in points])
    noise |= {"line": {"color": colour, "dash": "dot", "width": 1}, "hoverinfo": "skip"}
    bars = error_bars(totals, [row[f"{task.ranked_by}_margin"] or 0 for row in points], is_log=True)
    total = scatter("lines+markers", caps, totals, name=name, hoverinfo="text") | {
        "error_y": bars | {"color": colour},
        "line": {"color": colour},
        "marker": {
            "color": colour,
            "symbol": ["star" if best else "circle" for best in is_best],
            "size": [16 if best else 6 for best in is_best],
            "opacity": 1,
        },
        "hovertext": [_hover(row, task, name) for row in points],
        "customdata": [link_to(row, " ".join(task.choices)) for row in points],
    }
    return [noise | {"legendgroup": name, "showlegend": False}, total | {"legendgroup": name}]


def _hover(row: Row, task: Task, level: str) -> str:
    score = task.ranked_by
    total, lost, noise = (row[x] for x in (f"{score}_mean", f"lost_{score}", f"noise_{score}"))
    return (
        f"<b>{as_text(entry_name(row))}</b> at {level}, cap {row['cap']:,}<br>"
        f"{task.score_words.heading} {figure_text(total)}<br>"
        f"{row['lost_rows']:,.0f} lost rows alone: {figure_text(lost)}<br>"
        f"Noise alone: {figure_text(noise)}<br>{row['trials']:,} trials."
    )
