"""A figure for print. Lines differ in their markers too, so it also reads in grey."""

import io
import itertools
import threading

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from dpcomp.dashboard.figures.theme import error_bars, mark_of
from dpcomp.dashboard.paper.sheets import Board, Frontier, Sheet

_MARKERS, _DASHES = "os^Dv<>pPXh*", ("-", "--", ":")
_INCHES_WIDE, _LEGEND_LINES = 6.5, 20
# Publishers refuse the Type 3 fonts that are the default. A salt makes the bytes repeat.
_FOR_PRINT = {"pdf.fonttype": 42, "svg.hashsalt": "dpcomp"}
_TICKS_BY_SPAN = {300: (1,), 4: (1, 2, 5), 0: (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
# Matplotlib's settings are global, and a site draws in several threads.
_settings_lock = threading.Lock()


def drawn(sheet: Sheet) -> Figure:
    figure = Figure((_INCHES_WIDE, 3.8), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e9ecf0", linewidth=0.6)
    axes.tick_params(labelsize=8)
    if isinstance(sheet, Frontier):
        _frontier(figure, axes, sheet)
    elif sheet.task.traded_against:
        _tradeoffs(axes, sheet)
    else:
        _regrets(figure, axes, sheet)
    return figure


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """`kind` is pdf or svg."""
    with _settings_lock, rc_context(_FOR_PRINT):  # type: ignore[arg-type]
        figure.savefig(file := io.BytesIO(), format=kind, metadata=_NO_DATE[kind])
    return file.getvalue()


def _frontier(figure: Figure, axes: Axes, sheet: Frontier) -> None:
    score, words = sheet.task.ranked_by, sheet.task.score_words
    looks, handles, levels = itertools.cycle(itertools.product(_DASHES, _MARKERS)), {}, set[float]()
    for name, line in sheet.lines().items():
        points = {x: line[x] for x in sorted(line) if line[x][f"{score}_mean"] is not None}
        if not points:
            continue
        means, margins = (
            [x[f"{score}_{key}"] or 0 for x in points.values()] for key in ("mean", "margin")
        )
        bars, (dash, marker) = error_bars(means, margins, is_log=words.is_logarithmic), next(looks)
        handles[_as_text(name)] = axes.errorbar(
            [*points],
            means,
            [bars["arrayminus"], bars["array"]],
            color=mark_of(next(iter(points.values()))["algorithm"]).colour,
            linestyle=dash,
            marker=marker,
            markersize=4,
            linewidth=1,
            elinewidth=0.6,
        )
        levels.update(points)
    axes.set_xscale("linear" if sheet.along else "log")
    if len(levels) <= 10:
        axes.set_xticks(sorted(levels), [f"{level:g}" for level in sorted(levels)])
        axes.set_xticks([], minor=True)
    if words.is_logarithmic and levels:
        axes.set_yscale("log")
        _plain_numbers(axes, "y")
    axes.set_xlabel(sheet.along or f"{sheet.target.name}: smaller is more private", fontsize=9)
    axes.set_ylabel(_as_text(words.axis), fontsize=9)
    columns = 1 + (len(handles) - 1) // _LEGEND_LINES
    if handles:
        figure.legend(
            [*handles.values()],
            [*handles],
            loc="outside right upper",  # type: ignore[call-overload]
            fontsize=7.5,
            frameon=False,
            ncols=columns,
        )


def _regrets(figure: Figure, axes: Axes, sheet: Board) -> None:
    rows = [row for row in sheet.rows if not row["unranked"]]
    for place, row in enumerate(rows):
        bars = [[row["regret"] - row["regret_low"]], [row["regret_high"] - row["regret"]]]
        colour = mark_of(row["algorithm"]).colour
        axes.errorbar(
            row["regret"], place, xerr=bars, color=colour, marker="o", markersize=4, capsize=2
        )
    axes.set_yticks(range(len(rows)), [_as_text(row["algorithm"]) for row in rows])
    axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    axes.set_xscale("log")
    _plain_numbers(axes, "x")
    axes.set_xlabel("Regret: times the lowest error, with 95% intervals", fontsize=9)
    figure.set_figheight(0.9 + 0.19 * max(len(rows), 3))


def _tradeoffs(axes: Axes, sheet: Board) -> None:
    score, other = sheet.task.ranked_by, str(sheet.task.traded_against)
    for row in (row for row in sheet.rows if not row["unranked"]):
        point, colour = (row[other], row[f"{score}_mean"]), mark_of(row["algorithm"]).colour
        axes.errorbar(*point, row[f"{score}_margin"], color=colour, marker="o", markersize=4)
        axes.annotate(
            _as_text(row["algorithm"]), point, (4, 2), textcoords="offset points", fontsize=8
        )
    axes.set_xlabel(other.replace("_", " "), fontsize=9)
    axes.set_ylabel(sheet.task.score_words.axis, fontsize=9)


def _plain_numbers(axes: Axes, side: str) -> None:
    """On a logarithmic axis."""
    axis = axes.xaxis if side == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    steps = next(each for span, each in _TICKS_BY_SPAN.items() if high > span * low)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def _as_text(name: str) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return name.replace("$", r"\$")
