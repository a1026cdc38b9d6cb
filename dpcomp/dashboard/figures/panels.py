"""The explorer's panels: lines along a number, or strips of points for names."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.dashboard.figures.theme import (
    GREY,
    HIGHLIGHT,
    Figure,
    Mark,
    Trace,
    as_text,
    axis,
    class_mark,
    error_bars,
    figure,
    mark_of,
    scatter,
)
from dpcomp.explorer.metrics import Metric
from dpcomp.explorer.scene import Panel, Place, Scene
from dpcomp.explorer.summaries import Result
from dpcomp.export import figure_text
from dpcomp.planning.common_options import TRIALS
from dpcomp.wording import shortened

_LIMITS = {
    "sampling_error": ("Sampling error", "dot", "line-ns-open"),
    "lower_bound": ("Lower bound", "dashdot", "y-right-open"),
}
_LIMIT_COLOUR = "#566170"
_LEADERS, _MOST_TICKS, _LONGEST_NAME = 3, 10, 26
_TICK_STEPS = {0.6: (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), 1.6: (1, 2, 5), 3: (1, 3), math.inf: (1,)}
_STRIP_PIXELS, _AXIS_PIXELS, _LEAST_PIXELS = 34, 70, 370


@dataclass(frozen=True)
class _Style:
    metric: Metric
    mark: Callable[[str], Mark]
    coloured: Collection[str]
    pick: str = ""
    enough_trials: int = 0
    """A point with fewer is drawn hollow."""
    baselines: Collection[str] = ()


def scene_figures(scene: Scene) -> dict[str, Figure]:
    """The leaders along the first, and at the held values, have their colours in all three."""
    places = [place for panel in scene.panels for place in panel.places]
    leaders = {each.label for each in scene.reigns + scene.ranking[:_LEADERS]}
    everyone = {result.label for place in places for result in place.results}
    pick = scene.address.get("pick", "")
    coloured = {*leaders, *scene.baselines, pick} if scene.baselines else everyone
    style = _Style(scene.metric, mark_of, coloured, pick, TRIALS, scene.baselines)
    return {
        panel.name: _draw(panel, style, as_strips=panel.name == "shape", has_legend=not number)
        for number, panel in enumerate(scene.panels)
    }


def parameter_figure(panel: Panel, metric: Metric) -> Figure:
    datasets = sorted({result.label for place in panel.places for result in place.results})
    style = _Style(metric, lambda title: class_mark(datasets.index(title)), datasets)
    return _draw(panel, style, as_strips=False, has_legend=True)


def _draw(panel: Panel, style: _Style, *, as_strips: bool, has_legend: bool) -> Figure:
    lines: dict[str, list[tuple[Place, Result]]] = defaultdict(list)
    for place in panel.places:
        for result in place.results:
            if style.metric.of(result.row) is not None:
                lines[result.label].append((place, result))
    # What matters most is drawn last, over the rest.
    order = sorted(lines, key=lambda label: (label == style.pick, label in style.coloured, label))
    traces = [*_limits(panel.places), *(_line(label, lines[label], style) for label in order)]
    is_share = any(place.records for place in panel.places)
    values = axis(title := "Share of the records" if is_share else style.metric.title)
    if is_share or style.metric.is_logarithmic:
        ticks = _log_ticks([y for trace in traces for y in trace["y"] if y > 0])
        names = [f"{tick:,.10f}".rstrip("0").removesuffix(".") + "%" * is_share for tick in ticks]
        values = axis(title, type="log", tickvals=ticks, ticktext=names)
    layout = {"showlegend": has_legend, "shapes": _held_line(panel, as_strips)}
    if not as_strips:
        return figure(traces, xaxis=_along(panel), yaxis=values, **layout)
    height = max(_LEAST_PIXELS, _AXIS_PIXELS + _STRIP_PIXELS * len(panel.places))
    strips = _along(panel) | {"autorange": "reversed"}
    return figure([*map(_turned, traces)], xaxis=values, yaxis=strips, height=height, **layout)


def _log_ticks(values: Sequence[float]) -> list[float]:
    """Plotly's own ticks between two powers of ten lose their unit, and crowd each other."""
    low, high = (math.log10(end(values, default=1)) for end in (min, max))
    steps = next(steps for decades, steps in _TICK_STEPS.items() if high - low < decades)
    powers = range(math.floor(low), math.ceil(high) + 1)
    return [float(f"{step}e{power}") for power in powers for step in steps]


def _along(panel: Panel) -> dict[str, Any]:
    xs = [_x(place) for place in panel.places]
    if panel.is_categorical:
        names = [as_text(shortened(str(place.x), _LONGEST_NAME, 8)) for place in panel.places]
        order = {"categoryorder": "array", "categoryarray": xs}
        return axis(panel.x_title, type="category", tickvals=xs, ticktext=names, **order)
    ticks = {"tickvals": xs, "tickformat": "~s" if min(xs, default=1) >= 1 else "~g"}
    if panel.name == "domain":
        ticks["tickformat"] = ",d"
    along = axis(panel.x_title, type="log", **(ticks if len(xs) <= _MOST_TICKS else {}))
    if len(drawn := [_x(place) for place in panel.places if place.results]) == 1:
        # Plotly's own range around a lone value and its held line can miss the points.
        along["range"] = [math.log10(drawn[0] / 2), math.log10(drawn[0] * 2)]
    return along


def _x(place: Place) -> Any:
    return as_text(place.x) if isinstance(place.x, str) else place.x


def _drawn(value: float, place: Place) -> float:
    return float(f"{100 * value / place.records if place.records else value:.4g}")


def _held_line(panel: Panel, as_strips: bool) -> list[dict[str, Any]]:
    along, across = "yx" if as_strips else "xy"
    band = {"layer": "below", "opacity": 0.16, "line": {"color": HIGHLIGHT, "width": 16}}
    whole = {"type": "line", f"{across}ref": "paper", f"{across}0": 0, f"{across}1": 1}
    # On an axis of names, Plotly takes a name such as "0.25" for a position.
    held = [
        number if panel.is_categorical else place.x
        for number, place in enumerate(panel.places)
        if place.is_held and place.results
    ]
    return [band | whole | {f"{along}0": at, f"{along}1": at} for at in held]


def _line(label: str, points: Sequence[tuple[Place, Result]], style: _Style) -> Trace:
    mark, is_coloured, is_pick = style.mark(label), label in style.coloured, label == style.pick
    colour = mark.colour if is_coloured else GREY
    is_partial = [result.trials < style.enough_trials for _, result in points]
    values = [_drawn(style.metric.of(result.row) or 0, place) for place, result in points]
    trace = scatter("lines+markers", [_x(place) for place, _ in points], values) | {
        "name": as_text(label),
        "meta": label,
        "showlegend": is_coloured,
        "opacity": 0.4 if style.pick and not is_pick else 1,
        "line": {
            "color": colour,
            "width": 4 if is_pick else 2 if is_coloured else 0.75,
            "dash": "dash" if label in style.baselines else "solid",
        },
        "marker": {
            "color": colour,
            "size": 13 if is_pick else 9 if is_coloured else 5,
            "symbol": [mark.symbol + "-open" * partial for partial in is_partial],
        },
        "hoverinfo": "text",
        "hovertext": [_hover(place, result, style.metric) for place, result in points],
    }
    if any(place.holds for place, _ in points):
        trace["customdata"] = [{**place.holds, "pick": label} for place, _ in points]
    if is_pick:
        margins = [_drawn(style.metric.margin_of(each.row) or 0, place) for place, each in points]
        is_log = bool(points[0][0].records) or style.metric.is_logarithmic
        trace["error_y"] = error_bars(values, margins, is_log=is_log) | {"color": colour}
    return trace


def _hover(place: Place, result: Result, metric: Metric) -> str:
    margin = metric.margin_of(result.row)
    amount = figure_text(metric.of(result.row)) + (f" ± {figure_text(margin)}" if margin else "")
    return (
        f"<b>{as_text(result.label)}</b>, {as_text(place.title)}<br>"
        f"{amount}{' records' if place.records else ''}, from {result.trials:,} trials"
    )


def _limits(places: Sequence[Place]) -> Iterator[Trace]:
    for key, (name, dash, symbol) in _LIMITS.items():
        if known := [place for place in places if key in place.baselines]:
            values = [_drawn(place.baselines[key], place) for place in known]
            yield scatter("lines" if len(known) > 1 else "markers", map(_x, known), values) | {
                "name": name,
                "legendrank": 2000,
                "line": {"color": _LIMIT_COLOUR, "width": 1.5, "dash": dash},
                "marker": {"color": _LIMIT_COLOUR, "symbol": symbol, "size": 16},
                "hoverinfo": "text",
                "hovertext": [f"{name}: {figure_text(x.baselines[key])} records" for x in known],
            }


def _turned(trace: Mapping[str, Any]) -> Trace:
    """Datasets have no order, so no line joins them."""
    swapped = {"x": "y", "y": "x", "error_y": "error_x"}
    return {swapped.get(key, key): value for key, value in trace.items()} | {"mode": "markers"}
