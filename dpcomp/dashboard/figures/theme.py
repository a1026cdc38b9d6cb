"""The look that all figures share."""

import html
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

INK = "#1c2430"
GREY = "#a3abb5"
HIGHLIGHT = "#d55e00"
_GRID = "#e9ecf0"

# From the palettes of Okabe and Ito, Paul Tol and IBM. With INK, these stay apart for a
# colour-blind reader. They go to the baselines, and to the algorithms that lead most often.
_BLUE, _RED, _GREEN, _AMBER = "#0072b2", "#d55e00", "#009e73", "#e69f00"
_SKY, _INDIGO, _VIOLET, _FOREST = "#56b4e9", "#332288", "#785ef0", "#225522"
_ULTRAMARINE = "#2222ee"
# No palette has twenty safe colours. Where one of these looks like another, the markers differ.
_PINK, _WINE, _OLIVE, _TEAL, _ROSE = "#cc79a7", "#882255", "#807a1f", "#44aa99", "#cc6677"
_PURPLE, _BROWN, _SAND, _MOSS, _UMBER = "#aa4499", "#8c510a", "#ddcc77", "#117733", "#663333"
_MARKS = {
    "identity": (INK, "circle"),
    "auto": (_ULTRAMARINE, "star-square"),
    "uniform": (_AMBER, "square"),
    "partition": (_SKY, "diamond"),
    "h": (_SAND, "triangle-down"),
    "hb": (_BLUE, "triangle-up"),
    "privelet": (_PINK, "cross"),
    "quadtree": (_SAND, "triangle-down"),
    "ugrid": (_SKY, "x"),
    "agrid": (_GREEN, "diamond"),
    "greedyh": (_GREEN, "triangle-left"),
    "hdmm": (_RED, "star"),
    "dawa": (_INDIGO, "pentagon"),
    "dawa-penalised": (_FOREST, "triangle-right"),
    "privtree": (_VIOLET, "hexagon"),
    "ahp": (_TEAL, "x"),
    "ahp-star": (_MOSS, "star-square"),
    "mwem": (_UMBER, "square"),
    "mwem-star": (_BROWN, "star-diamond"),
    "dpcube": (_ROSE, "square"),
    "sf": (_OLIVE, "triangle-up"),
    "php": (_WINE, "cross"),
    "efpa": (_PURPLE, "circle"),
    "optimal": (_PURPLE, "star-triangle-up"),
    "clientens": (_BLUE, "circle"),
    "curatorens": (_RED, "square"),
    "noens": (_GREEN, "diamond"),
    "naive-bayes": (_AMBER, "triangle-up"),
    "logistic": (_VIOLET, "triangle-down"),
    "laplace": (INK, "circle"),
    "gaussian": (_SKY, "diamond"),
    "residual-planner": (_BLUE, "triangle-up"),
    "independent": (_AMBER, "square"),
    "privbayes": (_VIOLET, "hexagon"),
    "mst": (_GREEN, "triangle-left"),
    "aim": (_RED, "star"),
    "histogram": (_AMBER, "square"),
    "cumulative": (_BLUE, "triangle-up"),
    "sorted-sequence": (_GREEN, "diamond"),
    "smooth": (_SKY, "diamond"),
    "ladder": (_RED, "star"),
    "edge-addition": (_VIOLET, "hexagon"),
    "flow": (_GREEN, "triangle-right"),
    "linear-program": (_INDIGO, "pentagon"),
    "per-step": (INK, "circle"),
    "binary-tree": (_AMBER, "triangle-down"),
    "honaker": (_BLUE, "triangle-up"),
    "k-ary-tree": (_RED, "star"),
    "square-root": (_GREEN, "square"),
    "sparse": (_SKY, "diamond"),
    "pegasus": (_VIOLET, "hexagon"),
    "knn": (_BLUE, "circle"),
    "nb": (_RED, "square"),
    "mlp": (_GREEN, "diamond"),
}
_OF_GAUSSIAN_FORMS = {"gaussian": "-open", "analytic": "-open-dot"}
_SPARE_COLOURS = (_PURPLE, _WINE, _BROWN, _ROSE, _PINK, _OLIVE)
_SPARE_SYMBOLS = ("hourglass", "bowtie", "hexagram", "diamond-tall", "diamond-wide")


@dataclass(frozen=True)
class Mark:
    colour: str
    symbol: str


def mark_of(label: str) -> Mark:
    """An algorithm keeps its colour everywhere. Its variants differ in their marker."""
    name, _, parameters = label.partition(":")
    spare_colour = _SPARE_COLOURS[zlib.crc32(name.encode()) % len(_SPARE_COLOURS)]
    spare_symbol = _SPARE_SYMBOLS[zlib.crc32(label.encode()) % len(_SPARE_SYMBOLS)]
    stem, _, form = name.rpartition("-")
    if stem in _MARKS and form in _OF_GAUSSIAN_FORMS:
        return Mark(_MARKS[stem][0], _MARKS[stem][1] + _OF_GAUSSIAN_FORMS[form])
    colour, symbol = _MARKS.get(name, (spare_colour, spare_symbol))
    return Mark(colour, spare_symbol if parameters else symbol)


def colour_beside_truth(label: str) -> str:
    """The truth is drawn in ink, as a baseline is elsewhere."""
    return HIGHLIGHT if (colour := mark_of(label).colour) == INK else colour


def class_mark(label: int) -> Mark:
    colours = (_BLUE, _RED, _GREEN, _AMBER, _PURPLE, _SKY, _OLIVE, _WINE)
    symbols = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down")
    return Mark(colours[label % len(colours)], symbols[label % len(symbols)])


def as_text(text: str) -> str:
    """Plotly reads a few HTML tags in labels, links among them."""
    return html.escape(text, quote=False)


def scatter(mode: str, x: Iterable[Any], y: Iterable[Any], **look: Any) -> Trace:
    return {"type": "scatter", "mode": mode, "x": list(x), "y": list(y), **look}


def error_bars(values: Sequence[float], margins: Sequence[float], *, is_log: bool) -> Trace:
    # A log axis has no place for an interval that reaches zero.
    below = [min(margin, 0.9 * value) for margin, value in zip(margins, values, strict=True)]
    arrays = {"array": margins, "arrayminus": below if is_log else margins}
    return {**arrays, "thickness": 1, "width": 3}


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": as_text(title), "standoff": 8, "font": {"size": 13}},
        "automargin": True,
        "gridcolor": _GRID,
        "zerolinecolor": GREY,
        "linecolor": GREY,
        "ticks": "outside",
        "tickcolor": GREY,
        "exponentformat": "SI",
        "minexponent": 6,
        "separatethousands": True,
        **more,
    }


def log_axis(title: str, values: Iterable[float | None]) -> dict[str, Any]:
    """Over two or three powers of ten, Plotly would label every digit, and they would overlap."""
    drawn = [value for value in values if value and value > 0] or [1.0]
    ticks = {"dtick": "D2"} if 10 < max(drawn) / min(drawn) < 10_000 else {}
    return axis(title, type="log", minorloglabels="complete", **ticks)


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    defaults = {
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "align": "left"},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": defaults | layout}
