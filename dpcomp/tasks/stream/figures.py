"""A released curve beside the true one, its error over time, and the offline yardstick."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dpcomp.bench.results import Row, epsilon_of
from dpcomp.dashboard.figures.theme import (
    GREY,
    INK,
    Figure,
    Trace,
    as_text,
    axis,
    colour_beside_truth,
    figure,
    scatter,
)
from dpcomp.export import figure_text
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.privacy.targets import Target
from dpcomp.tables.histogram import Axis

_MOST_POINTS = 1500


def shown_steps(steps: int) -> Ints:
    return np.unique(np.linspace(0, steps - 1, min(steps, _MOST_POINTS)).round().astype(np.int64))


def curve_figure(time: Axis, truth: Floats, released: Floats, label: str) -> Figure:
    """These, like the errors below, hold the `shown_steps` alone."""
    traces = [
        _line(time, truth, "True", color=INK, width=1.5),
        _line(time, released, "Released", color=colour_beside_truth(label), width=1.5),
    ]
    return _over_time(traces, time, "Records")


def error_figure(time: Axis, own: Floats, errors: Floats, label: str) -> Figure:
    usual, name = np.sqrt(np.square(errors).mean(axis=0)), f"RMS of {len(errors)} trials"
    traces = [
        _line(time, -usual, name, color=GREY, width=0) | {"showlegend": False},
        _line(time, usual, name, color=GREY, width=0) | {"fill": "tonexty", "fillcolor": "#dde2e8"},
        _line(time, own, "This trial", color=colour_beside_truth(label), width=1.25),
    ]
    return _over_time(traces[2 * (len(errors) < 2) :], time, "Released minus true (records)")


def offline_line(rows: Sequence[Row], target: Target) -> Trace:
    levels, errors = [target.level(epsilon_of(x)) for x in rows], [x["rms_error"] for x in rows]
    hovers = [f"{as_text(x['algorithm'])}: {figure_text(x['rms_error'])} records" for x in rows]
    line = {"color": INK, "dash": "dot", "width": 1.5}
    return scatter("lines", levels, errors, name="Best offline", line=line, hoverinfo="text") | {
        "hovertext": hovers,
        "legendrank": 3,
    }


def _line(time: Axis, values: Floats, name: str, **line: Any) -> Trace:
    times = time.shown(time.edges[shown_steps(time.cells)])
    return scatter("lines", times, values.round(2).tolist(), name=name, line=line)


def _over_time(traces: list[Trace], time: Axis, height: str) -> Figure:
    return figure(traces, xaxis=axis(time.name), yaxis=axis(height), showlegend=True, hovermode="x")
