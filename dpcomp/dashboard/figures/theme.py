"""The look that all figures share."""

import html
import zlib
from dataclasses import dataclass
from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

INK = "#1c2430"
GREY = "#a3abb5"
HIGHLIGHT = "#d55e00"
_GRID = "#e9ecf0"

# From the palettes of Okabe and Ito and of Paul Tol. No two algorithms share colour and marker, so
# a reader who cannot tell two colours apart still has the shape.
_BLUE, _RED, _GREEN, _AMBER = "#0072b2", "#d55e00", "#009e73", "#e69f00"
_PINK, _SKY, _INDIGO, _WINE, _OLIVE = "#cc79a7", "#56b4e9", "#332288", "#882255", "#807a1f"
_TEAL, _ROSE, _PURPLE, _BROWN = "#44aa99", "#cc6677", "#aa4499", "#8c510a"
_MARKS = {
    "identity": (INK, "circle"),
    "uniform": (_OLIVE, "square"),
    "partition": (_AMBER, "diamond"),
    "h": (_SKY, "triangle-down"),
    "hb": (_BLUE, "triangle-up"),
    "privelet": (_PINK, "cross"),
    "quadtree": (_SKY, "square"),
    "ugrid": (_AMBER, "x"),
    "agrid": (_GREEN, "diamond"),
    "greedyh": (_GREEN, "triangle-left"),
    "hdmm": (_RED, "star"),
    "dawa": (_INDIGO, "pentagon"),
    "dawa-penalised": (_WINE, "triangle-right"),
    "privtree": (_PURPLE, "hexagon"),
    "ahp": (_TEAL, "x"),
    "ahp-star": (_TEAL, "star-square"),
    "mwem": (_BROWN, "circle"),
    "mwem-star": (_BROWN, "star-diamond"),
    "dpcube": (_ROSE, "square"),
    "sf": (_ROSE, "triangle-up"),
    "php": (_OLIVE, "cross"),
    "efpa": (_PINK, "circle"),
    "clientens": (_BLUE, "circle"),
    "curatorens": (_RED, "square"),
    "noens": (_GREEN, "diamond"),
    "knn": (_BLUE, "circle"),
    "nb": (_RED, "square"),
    "mlp": (_GREEN, "diamond"),
}
_SPARE_COLOURS = (_RED, _INDIGO, _WINE, _GREEN, _PINK, _BLUE)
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
    colour, symbol = _MARKS.get(name, (spare_colour, spare_symbol))
    return Mark(colour, spare_symbol if parameters else symbol)


def class_mark(label: int) -> Mark:
    colours = (_BLUE, _RED, _GREEN, _AMBER, _PURPLE, _SKY, _OLIVE, _WINE)
    symbols = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down")
    return Mark(colours[label % len(colours)], symbols[label % len(symbols)])


def as_text(text: str) -> str:
    """Plotly reads a few HTML tags in labels, links among them."""
    return html.escape(text, quote=False)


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


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    defaults = {
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "align": "left"},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": defaults | layout}
