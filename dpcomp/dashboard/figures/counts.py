"""Histograms: curves in 1D, heat maps in 2D."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dpcomp.dashboard.figures.theme import (
    HIGHLIGHT,
    Figure,
    as_text,
    axis,
    figure,
    mark_of,
    scatter,
)
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.tables.histogram import Axis
from dpcomp.wording import shortened

# A screen shows no more than this, and a browser slows down beyond it.
_MOST_CELLS_PER_AXIS = {1: 4096, 2: 256}
_MOST_NAMED, _LONGEST_NAME = 24, 20
SHADES = [[0, "#ffffff"], [0.2, "#d3e5f2"], [0.6, "#3d8cc0"], [1, "#082a54"]]

Range = tuple[Ints, Ints]
"""A query's first and last cell on each axis."""


def is_merged(axes: Sequence[Axis]) -> bool:
    return any(each.cells > _MOST_CELLS_PER_AXIS[len(axes)] for each in axes)


def true_figure(axes: Sequence[Axis], counts: Floats) -> Figure:
    if len(axes) == 2:
        return _heat_map(axes, counts, counts, None)
    return _curves(axes, [_true_curve(axes, counts)], None)


def release_figures(
    axes: Sequence[Axis], truth: Floats, estimate: Floats, label: str, query: Range | None
) -> list[Figure]:
    """One figure of both curves, or two heat maps on one colour scale."""
    if len(axes) == 2:
        return [_heat_map(axes, counts, truth, query) for counts in (truth, estimate)]
    released = _curve(axes, estimate, f"Released by {label}")
    released["line"] |= {"color": mark_of(label.partition(" + ")[0]).colour, "width": 1.25}
    return [_curves(axes, [_true_curve(axes, truth), released], query)]


def _true_curve(axes: Sequence[Axis], counts: Floats) -> dict[str, Any]:
    curve = _curve(axes, counts, "True data")
    curve["line"] |= {"color": "#8a939e", "width": 1}
    return curve | {"fill": "tozeroy", "fillcolor": "#d5dae0"}


def _curve(axes: Sequence[Axis], counts: Floats, name: str) -> dict[str, Any]:
    (edges,), values = _drawn(axes, counts)
    heights = np.append(values, values[-1]).round(2).tolist()
    curve = scatter("lines", _placed(axes[0], edges), heights, name=as_text(name))
    if axes[0].labels:
        names = axes[0].shown(axes[0].edges[:-1])
        curve["text"] = [as_text(str(name)) for name in (*names, names[-1])]
    hover = "%{text}: " * ("text" in curve) + "%{y:,} records"
    return curve | {"line": {"shape": "hv"}, "hovertemplate": hover}


def _curves(axes: Sequence[Axis], curves: list[dict[str, Any]], query: Range | None) -> Figure:
    return figure(
        curves,
        xaxis=_axis(axes[0], showgrid=False, zeroline=False),
        yaxis=axis("Records in a cell"),
        shapes=_highlight(axes, query),
        hovermode="x",
        showlegend=len(curves) > 1,
    )


def _heat_map(axes: Sequence[Axis], counts: Floats, truth: Floats, query: Range | None) -> Figure:
    (across, up), values = _drawn(axes, counts)
    # Counts span orders of magnitude, and on a linear scale only the peak would show.
    top = math.log1p(max(1, _drawn(axes, truth)[1].max()))
    ticks = [0, *(10**power for power in range(int(top / math.log(10)) + 1))]
    heat = {
        "type": "heatmap",
        "x": _placed(axes[0], across),
        "y": _placed(axes[1], up),
        "z": np.log1p(values.T.clip(min=0)).round(2).tolist(),
        "text": values.T.round(1).tolist(),
        "hovertemplate": "%{x}, %{y}<br>%{text:,} records<extra></extra>",
        "zmin": 0,
        "zmax": top,
        "colorscale": SHADES,
        "colorbar": {
            "title": {"text": "Records in a cell", "side": "right"},
            "tickvals": np.log1p(ticks).tolist(),
            "ticktext": [f"{tick:,}" for tick in ticks],
            "thickness": 10,
            "outlinewidth": 0,
        },
    }
    plain = {"showgrid": False, "zeroline": False, "mirror": True}
    return figure(
        [heat],
        xaxis=_axis(axes[0], **plain),
        yaxis=_axis(axes[1], **plain),
        shapes=_highlight(axes, query),
    )


def _highlight(axes: Sequence[Axis], query: Range | None) -> list[dict[str, Any]]:
    if not query:
        return []
    box: dict[str, Any] = {"yref": "y" if len(axes) == 2 else "paper", "y0": 0, "y1": 1}
    for letter, each, first, last in zip("xy", axes, *query, strict=False):
        box[f"{letter}0"], box[f"{letter}1"] = _placed(each, _edges(each)[[first, last + 1]])
    line = {"color": HIGHLIGHT, "width": 2}
    return [{"type": "rect", "fillcolor": "rgba(213, 94, 0, 0.12)", "line": line, **box}]


def _drawn(axes: Sequence[Axis], counts: Floats) -> tuple[list[Floats], Floats]:
    """Each axis's cell edges and the counts, with neighbours averaged where there are too many."""
    all_edges = []
    for index, each in enumerate(axes):
        width = math.ceil(each.cells / _MOST_CELLS_PER_AXIS[len(axes)])
        cuts = np.append(np.arange(0, each.cells, width), each.cells)
        widths = np.diff(cuts).reshape(-1, *[1] * (len(axes) - index - 1))
        counts = np.add.reduceat(counts, cuts[:-1], axis=index) / widths
        all_edges.append(_edges(each)[cuts])
    return all_edges, counts


def _edges(each: Axis) -> Floats:
    """A whole number stands in the middle of its cell. A constant still gets some width."""
    if each.lo == each.hi and not each.step:
        return np.array([each.lo - 0.5, each.hi + 0.5])
    return each.edges if each.unit else each.edges - each.step / 2


def _placed(each: Axis, edges: Floats) -> list[float] | list[str]:
    return each.shown(edges) if each.unit else list(edges.tolist())


def _axis(each: Axis, **look: Any) -> dict[str, Any]:
    if each.unit:
        return axis(each.name, type="date", **look)
    if not each.labels:
        return axis(each.name, hoverformat=",.6~r", **look)
    places = range(0, len(each.labels), math.ceil(len(each.labels) / _MOST_NAMED))
    names = [as_text(shortened(each.labels[place], _LONGEST_NAME)) for place in places]
    return axis(each.name, tickvals=list(places), ticktext=names, **look)
