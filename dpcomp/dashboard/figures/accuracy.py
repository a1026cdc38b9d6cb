"""The schemes' accuracy against one thing that varies, between its two baselines."""

import math
from collections.abc import Sequence
from typing import Any

from dpcomp.bench.ensembles.problem import EXTENT, PARAMETERS
from dpcomp.bench.results import Row
from dpcomp.dashboard.figures.series import baseline, points, split_series, value_text
from dpcomp.dashboard.figures.theme import INK, Figure, Trace, axis, figure

# Only some codes have these, so they would split a comparison of codes for no reason.
_OF_A_CODE = ("width", "zeros")
_BASELINES = {"nonprivate": ("Non-private", "dash"), "majority": ("Majority class", "dot")}
_WITHIN_SHARES = {"clipmin": 0, "clipmax": 1.02}
_MOST_TICKS = 12
_SIDE_BY_SIDE = 0.16


def accuracy_figure(rows: Sequence[Row], x: str, title: str, **x_axis: Any) -> Figure:
    values = list(dict.fromkeys(row[x] for row in rows))
    is_named = any(isinstance(value, str) for value in values)
    if not is_named:
        values.sort()
    places = list(range(len(values))) if is_named else values
    apart = {x, *(_OF_A_CODE if x in ("code", "width") else ())}
    series = split_series(
        rows, "scheme", [name for name in (*PARAMETERS, *EXTENT) if name not in apart]
    )
    traces = []
    for number, (members, look) in enumerate(series):
        members.sort(key=lambda row: values.index(row[x]))
        if is_named:
            aside = _SIDE_BY_SIDE * (number - (len(series) - 1) / 2)
            look |= {"mode": "markers", "x": [values.index(row[x]) + aside for row in members]}
        traces.append(points(members, x, "accuracy_mean", look, "accuracy_margin"))
    fullest = {row[x]: row for row in sorted(rows, key=lambda row: row["trials"])}
    for key, (name, dash) in _BASELINES.items():
        levels = [fullest[value][key] for value in values]
        if is_named and levels:
            traces.append(baseline(name, [-0.5, len(values) - 0.5], [levels[0]] * 2, dash))
        else:
            traces.append(baseline(name, places, levels, dash))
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
