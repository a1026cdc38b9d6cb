"""The schemes' accuracy against one thing that varies, between its two baselines."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from dpcomp.bench.results import Row
from dpcomp.dashboard.figures.theme import INK, Figure, Trace, axis, figure
from dpcomp.tasks.ensembles.problem import PARAMETERS
from dpcomp.tasks.labelled.series import baseline, points, split_series
from dpcomp.tasks.labelled.words import value_text

# Only some codes have these, so they would split a comparison of codes for no reason.
_OF_A_CODE = ("width", "zeros")
_BASELINES = {
    "nonprivate_boosted": ("Non-private boosting", "solid"),
    "nonprivate": ("Non-private tree", "dash"),
    "majority": ("Majority class", "dot"),
}
_WITHIN_SHARES = {"clipmin": 0, "clipmax": 1.02}
_MOST_TICKS = 12
_SIDE_BY_SIDE = 0.16


def accuracy_figure(rows: Sequence[Row], x: str, title: str, **x_axis: Any) -> Figure:
    """Where rows come from tables of several sizes, `part` names each row's."""
    values = list(dict.fromkeys(row[x] for row in rows))
    is_named = any(isinstance(value, str) for value in values)
    if not is_named:
        values.sort()
    places = list(range(len(values))) if is_named else values
    apart = {x, *(_OF_A_CODE if x in ("code", "width") else ())}
    series = split_series(
        rows, "scheme", [name for name in ("part", *PARAMETERS) if name not in apart]
    )
    traces = []
    for number, (members, look) in enumerate(series):
        members.sort(key=lambda row: values.index(row[x]))
        if is_named:
            aside = _SIDE_BY_SIDE * (number - (len(series) - 1) / 2)
            look |= {"mode": "markers", "x": [values.index(row[x]) + aside for row in members]}
        traces.append(points(members, x, "accuracy_mean", look, "accuracy_margin"))
    parts = list(dict.fromkeys(row.get("part", "") for row in rows))
    for part in parts:
        own = [row for row in rows if row.get("part", "") == part]
        for trace in _baselines(own, x, len(values) if is_named else None):
            traces.append(_named_on_the_line(trace, part, part == parts[0]) if part else trace)
    if len(values) <= _MOST_TICKS:
        x_axis |= {"tickvals": places, "ticktext": [value_text(value) for value in values]}
    return figure(
        traces,
        xaxis=axis(title, zeroline=False, **x_axis),
        yaxis=axis(
            "Accuracy", tickformat=".0%", hoverformat=".1%", autorangeoptions=_WITHIN_SHARES
        ),
        showlegend=True,
        uirevision=x,
    )


def _baselines(rows: Sequence[Row], x: str, named_places: int | None) -> list[Trace]:
    fullest = {row[x]: row for row in sorted(rows, key=lambda row: row["trials"])}
    if named_places:
        places = [-0.5, named_places - 0.5]
        behind = [max(rows, key=lambda row: row["trials"])] * 2
    else:
        places = sorted(fullest)
        behind = [fullest[place] for place in places]
    return [
        baseline(name, places, [row[key] for row in behind], dash)
        for key, (name, dash) in _BASELINES.items()
        if all(row[key] is not None for row in behind)
    ]


def _named_on_the_line(trace: Trace, part: str, is_in_legend: bool) -> Trace:
    """All baselines are grey, so a legend could not tell those of two sizes apart."""
    return trace | {
        "mode": f"{trace['mode']}+text",
        "text": [part, *[""] * (len(trace["x"]) - 1)],
        "textposition": "top right",
        "textfont": {"color": INK, "size": 11},
        "legendgroup": trace["name"],
        "showlegend": is_in_legend,
        "hovertemplate": f"%{{fullData.name}}, {part}: %{{y}}<extra></extra>",
    }


def epsilon_figure(rows: Sequence[Row], crossings: Mapping[str, float]) -> Figure:
    """`crossings` holds the cross-over of each `part` that has one."""
    drawn = accuracy_figure(rows, "epsilon", "Epsilon (ε): smaller is more private", type="log")
    for number, (part, crossing) in enumerate(crossings.items()):
        line = {"type": "line", "x0": crossing, "x1": crossing, "yref": "paper", "y0": 0, "y1": 1}
        text = f"Cross-over, ε ≈ {crossing:g} " + (f"<br>{part} " if part else "")
        # On a logarithmic axis, Plotly places shapes by value and annotations by exponent.
        label = {"x": math.log10(crossing), "yref": "paper", "y": 0.12 * (1 + number % 8)}
        drawn["layout"].setdefault("shapes", []).append(
            line | {"line": {"color": INK, "width": 1, "dash": "dot"}}
        )
        drawn["layout"].setdefault("annotations", []).append(
            label | {"text": text, "xanchor": "right", "showarrow": False}
        )
    return drawn


def best_of_sweep(rows: Sequence[Row]) -> list[Trace]:
    best = {row["scheme"]: row for row in sorted(rows, key=lambda row: row["accuracy_mean"])}
    look = {
        "name": "Best of the sweep (optimistic)",
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 18, "color": INK},
    }
    return [points(list(best.values()), "specializations", "accuracy_mean", look)]
