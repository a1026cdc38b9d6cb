"""The schemes' accuracy against one thing that varies, between its two baselines."""

import math
from collections.abc import Sequence
from typing import Any

from dpcomp.bench.results import Row
from dpcomp.dashboard.figures.series import Trace, baseline, points, split_series
from dpcomp.dashboard.figures.theme import INK, Figure, axis, figure
from dpcomp.dashboard.words import title_of

_PARAMETERS = ("publisher", "specializations", "learner", "code", "width", "zeros", "decoding")
_MAY_VARY = (*_PARAMETERS, "classes", "attributes", "size")
# Only some codes have these, so they would split a comparison of codes for no reason.
_OF_A_CODE = ("width", "zeros")
_BASELINES = {"nonprivate": ("Non-private", "dash"), "majority": ("Majority class", "dot")}
_MOST_TICKS = 12


def accuracy_figure(rows: Sequence[Row], x: str, title: str, **x_axis: Any) -> Figure:
    apart = {x, *(_OF_A_CODE if x in ("code", "width") else ())}
    values = list(dict.fromkeys(row[x] for row in rows))
    is_named = x in ("publisher", "code", "decoding")
    if not is_named:
        values.sort()
    traces = []
    for members, look in split_series(rows, "scheme", [n for n in _MAY_VARY if n not in apart]):
        members.sort(key=lambda row: values.index(row[x]))
        trace = points(members, x, "accuracy_mean", look, "accuracy_margin")
        traces.append(
            trace | ({"mode": "markers", "offsetgroup": look["name"]} if is_named else {})
        )
    shown = [title_of(value) if is_named else value for value in values]
    fullest = {row[x]: row for row in sorted(rows, key=lambda row: row["trials"])}
    for key, (name, dash) in _BASELINES.items():
        traces.append(baseline(name, shown, [fullest[value][key] for value in values], dash))
    if is_named:
        x_axis |= {"type": "category", "categoryarray": shown}
    elif len(values) <= _MOST_TICKS:
        x_axis |= {"tickvals": values, "ticktext": [f"{value:g}" for value in values]}
    return figure(
        traces,
        xaxis=axis(title, **x_axis),
        yaxis=axis("Accuracy", tickformat=".0%", hoverformat=".1%"),
        showlegend=True,
        scattermode="group",
        scattergap=0.7,
        uirevision=x,
    )


def epsilon_figure(rows: Sequence[Row], crossing: float | None) -> Figure:
    drawn = accuracy_figure(rows, "epsilon", "Epsilon (ε): smaller is more private", type="log")
    if crossing:
        line = {"type": "line", "x0": crossing, "x1": crossing, "yref": "paper", "y0": 0, "y1": 1}
        # On a logarithmic axis, Plotly places shapes by value and annotations by exponent.
        label = {"x": math.log10(crossing), "yref": "paper", "y": 0.12, "xanchor": "right"}
        drawn["layout"] |= {
            "shapes": [line | {"line": {"color": INK, "width": 1, "dash": "dot"}}],
            "annotations": [
                label | {"text": f"Cross-over, ε ≈ {crossing:.2g} ", "showarrow": False}
            ],
        }
    return drawn


def best_of_sweep(rows: Sequence[Row]) -> list[Trace]:
    best = {row["scheme"]: row for row in sorted(rows, key=lambda row: row["accuracy_mean"])}
    look = {
        "name": "Best of the sweep (optimistic)",
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 18, "color": INK},
    }
    return [points(list(best.values()), "specializations", "accuracy_mean", look)]
