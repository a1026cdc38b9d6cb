"""A release beside the truth, and what protecting nodes costs."""

from collections.abc import Mapping, Sequence

import numpy as np

from dpcomp.bench.results import Row
from dpcomp.bench.task import ScoreWords
from dpcomp.dashboard.figures.theme import (
    GREY,
    HIGHLIGHT,
    INK,
    Figure,
    Trace,
    as_text,
    axis,
    colour_beside_truth,
    error_bars,
    figure,
    log_axis,
    mark_of,
    scatter,
)
from dpcomp.export import figure_text
from dpcomp.privacy.noise import Floats
from dpcomp.tasks.graph.problem import ERROR

_MOST_POINTS = 1500
_DEGREE = "Degree: a node's number of edges"


def degree_figure(truth: Floats, released: Floats, label: str) -> Figure:
    """Logarithmic axes have no place for the degree 0, or for under half a node."""

    def points(counts: Floats, name: str, **marker: object) -> Trace:
        degrees = np.flatnonzero(counts[1:] >= 0.5) + 1
        degrees = degrees[_spread(len(degrees))]
        hover = "%{y:,.1f} nodes of degree %{x:,}"
        return scatter(
            "markers", degrees.tolist(), counts[degrees].round(1).tolist(), name=name, marker=marker
        ) | {"hovertemplate": hover}

    traces = [
        points(truth, "True", color=INK, size=8, symbol="circle-open"),
        points(released, "Released", color=colour_beside_truth(label), size=5),
    ]
    along, up = ([value for trace in traces for value in trace[side]] for side in "xy")
    return figure(traces, xaxis=log_axis(_DEGREE, along), yaxis=log_axis("Nodes", up))


def shares_figure(truth: Floats, released: Floats, label: str) -> Figure:
    """Both are the shares of nodes up to each degree."""
    degrees = _spread(len(truth))[1:]
    lines = {"True": (truth, INK), "Released": (released, colour_beside_truth(label))}
    traces = [
        scatter("lines", degrees.tolist(), shares[degrees].round(4).tolist(), name=name)
        | {"line": {"color": colour, "shape": "hv"}}
        for name, (shares, colour) in lines.items()
    ]
    shares = axis("Share of nodes up to that degree", range=[0, 1.02], tickformat=".0%")
    return figure(traces, xaxis=log_axis(_DEGREE, [1, len(truth)]), yaxis=shares)


def count_figure(
    truth: float, counts: Floats, number: int, shown: int, subject: str, label: str
) -> Figure:
    """Trial `number` has the place `shown`. The wildest counts would flatten the rest."""
    trials = np.arange(len(counts)) + number - shown
    reach = 1.3 * max(
        float(np.quantile(np.abs(counts - truth), 0.9)), abs(counts[shown] - truth), 1
    )
    own = {"color": HIGHLIGHT, "size": 14, "symbol": "circle-open", "line": {"width": 3}}
    traces = [
        scatter("lines", trials[[0, -1]].tolist(), [truth] * 2, name="True", line={"color": INK}),
        scatter("markers", trials.tolist(), counts.round(1).tolist(), name="Released")
        | {"marker": {"color": mark_of(label).colour}},
        scatter("markers", [number], [float(counts[shown])], name="This trial", marker=own),
    ]
    height = axis(subject.capitalize(), range=[truth - reach, truth + reach])
    return figure(traces, xaxis=axis("Trial"), yaxis=height)


def units_figure(bests: Mapping[str, Sequence[Row]], score: ScoreWords) -> Figure:
    """`bests` has, for each unit of privacy, the best row at each epsilon."""
    traces: list[Trace] = []
    for unit, rows in sorted(bests.items()):
        colour, epsilons = GREY if unit == "edge" else INK, [row["epsilon"] for row in rows]
        errors, margins = ([row[f"{ERROR}_{x}"] or 0 for row in rows] for x in ("mean", "margin"))
        hovers = (f"{as_text(x['algorithm'])}: {figure_text(x[f'{ERROR}_mean'])}" for x in rows)
        traces.append(
            scatter("lines+markers", epsilons, errors, name=f"Protecting each {unit}")
            | {"line": {"color": colour, "dash": "dash" if unit == "edge" else "solid"}}
            | {"error_y": error_bars(errors, margins, is_log=True) | {"color": colour}}
            | {"hoverinfo": "text", "hovertext": [*hovers]}
        )
    levels = sorted({row["epsilon"] for rows in bests.values() for row in rows})
    ticks = {"tickvals": levels, "ticktext": [f"{each:g}" for each in levels]}
    along = axis("Epsilon (ε): smaller is more private", type="log", **ticks)
    up = log_axis(score.axis, (value for trace in traces for value in trace["y"]))
    return figure(traces, xaxis=along, yaxis=up, showlegend=True)


def _spread(length: int) -> np.ndarray:
    """Places from 0 that a logarithmic axis can tell apart."""
    if length <= _MOST_POINTS:
        return np.arange(length)
    return np.unique(np.geomspace(1, length, _MOST_POINTS).astype(int) - 1)
