"""One release beside the real table: where it errs, what it measured, and any marginal."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from dpcomp.algorithms.marginals.common.table import CodedTable, Release, Workload
from dpcomp.dashboard.figures.counts import SHADES
from dpcomp.dashboard.figures.theme import (
    GREY,
    INK,
    Figure,
    as_text,
    axis,
    figure,
    mark_of,
    scatter,
)
from dpcomp.privacy.noise import Floats

_WARM = [[0, "#fff7ec"], [0.5, "#fc8d59"], [1, "#7f0000"]]
_DIVERGING = [[0, "#0072b2"], [0.5, "#ffffff"], [1, "#d55e00"]]
_BAR = {"thickness": 10, "outlinewidth": 0}
_LONGEST_LABEL = 24


def pair_errors(release: Release, truth: CodedTable) -> Floats:
    """Columns × columns, with each one alone on the diagonal. NaN where nothing was released."""
    errors = np.full((len(truth.sizes),) * 2, np.nan)
    for a, b in itertools.combinations_with_replacement(range(len(errors)), 2):
        if (released := release.marginal(columns := tuple(sorted({a, b})))) is not None:
            errors[a, b] = errors[b, a] = np.abs(released - truth.marginal(columns)).sum()
    return np.asarray(errors / len(truth))


def error_map(errors: Floats, names: Sequence[str], link: str) -> Figure:
    """`link` is the address of the trial, to which a click adds two columns."""
    numbers = range(1, len(names) + 1)
    heat = {
        "type": "heatmap",
        "z": np.where(np.isnan(errors), None, errors.round(4)).tolist(),  # type: ignore[call-overload]
        "text": [[as_text(a if a == b else f"{a} × {b}") for a in names] for b in names],
        "customdata": [[f"{link}&a={a}&b={b}" for a in numbers] for b in numbers],
        "hovertemplate": "%{text}<br>L1 error %{z}. Click to see the table.<extra></extra>",
        "hoverongaps": False,
        "zmin": 0,
        "colorscale": _WARM,
        "colorbar": _BAR | {"title": {"text": "L1 error for each record", "side": "right"}},
    }
    down = _named("", names, autorange="reversed")
    return figure([heat], xaxis=_named("", names), yaxis=down, plot_bgcolor="#c9ced6")


def measured_graph(measured: Workload, names: Sequence[str], label: str) -> Figure:
    """A line joins two columns that were measured together, and is thicker if they often were."""
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)
    x, y = np.cos(angles).round(3), np.sin(angles).round(3)
    times = Counter(pair for columns in measured for pair in itertools.combinations(columns, 2))
    traces = []
    for width in (1, 2, 3):
        pairs = [pair for pair, count in times.items() if min(count, 3) == width]
        ends = (
            [each for a, b in pairs for each in (at[a], at[b], None)]
            for at in (x.tolist(), y.tolist())
        )
        line = {"color": mark_of(label).colour, "width": 1.5 * width}
        traces.append(scatter("lines", *ends, line=line, opacity=0.6, hoverinfo="skip"))
    sides = [
        f"{'top' if b > 0.5 else 'bottom' if b < -0.5 else 'middle'} "
        f"{'right' if a > 0.1 else 'left' if a < -0.1 else 'center'}"
        for a, b in zip(x, y, strict=True)
    ]
    nodes = scatter(
        "markers+text", x.tolist(), y.tolist(), text=[*map(_short, names)], textposition=sides
    )
    nodes |= {"marker": {"color": INK, "size": 9}, "hoverinfo": "text", "textfont": {"size": 11}}
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        [*traces, nodes | {"cliponaxis": False}],
        xaxis=hidden | {"range": [-1.9, 1.9]},
        yaxis=hidden | {"range": [-1.25, 1.25]},
        showlegend=False,
    )


def marginal_figures(
    true: Floats,
    released: Floats,
    names: Sequence[str],
    labels: Sequence[Sequence[str]],
    label: str,
) -> list[Figure]:
    """One figure for one column. Else three, in which further columns share the upright axis."""
    if true.ndim == 1:
        bars = [
            {"type": "bar", "name": as_text(name), "y": counts.round(1).tolist()}
            | {"marker": {"color": colour}, "hovertext": [*map(as_text, labels[0])]}
            | {"hovertemplate": "%{hovertext}: %{y:,} records"}
            for name, counts, colour in (
                ("True", true, GREY),
                (label, released, mark_of(label).colour),
            )
        ]
        return [
            figure(bars, xaxis=_named(names[0], labels[0]), yaxis=axis("Records"), showlegend=True)
        ]
    upright = [", ".join(each) for each in itertools.product(*labels[1:])]
    top = math.log1p(max(1, true.max(), released.max()))
    ticks = [0, *(10**power for power in range(int(top / math.log(10)) + 1))]
    bar = _BAR | {"tickvals": np.log1p(ticks).tolist(), "ticktext": [f"{tick:,}" for tick in ticks]}
    figures, across, up = [], _named(names[0], labels[0]), _named(", ".join(names[1:]), upright)
    for counts in (each.reshape(len(each), -1).T for each in (true, released)):
        heat = {
            "type": "heatmap",
            "z": np.log1p(counts.clip(min=0)).round(2).tolist(),
            "text": [
                [
                    f"{as_text(a)}; {as_text(b)}<br>{count:,.0f} records"
                    for a, count in zip(labels[0], row, strict=True)
                ]
                for b, row in zip(upright, counts, strict=True)
            ],
            "hoverinfo": "text",
            "zmin": 0,
            "zmax": top,
            "colorscale": SHADES,
            "colorbar": bar | {"title": {"text": "Records in a cell", "side": "right"}},
        }
        figures.append(figure([heat], xaxis=across, yaxis=up))
    errors = {
        "type": "heatmap",
        "z": (released - true).reshape(len(true), -1).T.round().tolist(),
        "hovertemplate": "%{z:+,} records<extra></extra>",
        "zmid": 0,
        "colorscale": _DIVERGING,
        "colorbar": _BAR | {"title": {"text": "Released minus true", "side": "right"}},
    }
    return [*figures, figure([errors], xaxis=across, yaxis=up)]


def _named(title: str, labels: Sequence[str], **more: object) -> dict[str, object]:
    """Along places from 0, so that two labels that look alike stay apart."""
    places = range(0, len(labels), -(-len(labels) // 22))
    ticks = {"tickvals": list(places), "ticktext": [_short(labels[place]) for place in places]}
    return axis(title, showgrid=False, zeroline=False, tickfont={"size": 11}, **ticks, **more)


def _short(label: str) -> str:
    return as_text(label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…")
