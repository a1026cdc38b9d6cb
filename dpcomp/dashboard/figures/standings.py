"""A leaderboard as a figure: regret with its intervals, or the trade-off of two figures."""

from typing import Any

from dpcomp.catalog.models import Contestant
from dpcomp.dashboard.figures.theme import (
    GREY,
    Figure,
    Mark,
    as_text,
    axis,
    figure,
    mark_of,
    scatter,
)
from dpcomp.experiments.standings import Leaderboard
from dpcomp.wording import shortened

_MOST_DRAWN = 40
_LONGEST_LABEL = 24
_ROW_PIXELS = 32
_TICKS = [1, 1.1, 1.2, 1.5, 2, 3, 5, 10]


def contestant_mark(contestant: Contestant) -> Mark:
    """A submission keeps one colour through its versions, and cannot borrow a built-in's mark."""
    name = contestant.name
    return mark_of(name if contestant.is_built_in else f"{contestant.owner_id}/{name}")


def standings_figure(board: Leaderboard) -> Figure:
    return _tradeoffs(board) if board.is_pareto else _regrets(board)


def _regrets(board: Leaderboard) -> Figure:
    drawn = [(each.contestant, each.regret) for each in board.ranked[:_MOST_DRAWN] if each.regret]
    traces = [
        _point(contestant, regret.regret, row, f"regret {regret.regret:,.2f}")
        | {"error_x": _bars(contestant, regret.regret - regret.low, regret.high - regret.regret)}
        for row, (contestant, regret) in enumerate(drawn)
    ]
    is_wide = max((regret.high for _, regret in drawn), default=1) > 10
    ticks = [1, 2, 5, 10, 30, 100, 1e3, 1e4, 1e6] if is_wide else _TICKS
    return figure(
        traces,
        xaxis=axis("Times the lowest error", type="log", tickvals=ticks),
        yaxis=axis(
            "",
            tickvals=list(range(len(drawn))),
            ticktext=[_label(contestant) for contestant, _ in drawn],
            range=[len(drawn) - 0.5, -0.5],
            zeroline=False,
            ticks="",
        ),
        height=90 + _ROW_PIXELS * max(len(drawn), 3),
        showlegend=False,
    )


def _tradeoffs(board: Leaderboard) -> Figure:
    drawn = [(s.contestant, s.tradeoff) for s in board.ranked[:_MOST_DRAWN] if s.tradeoff]
    front = sorted((each.leak, 100 * each.loss) for _, each in drawn if each.is_on_front)
    leaks = [each.leak for _, each in drawn] or [0.5]
    # Past this, a label would leave the figure if it stood on the right.
    right = (min(leaks) + 2 * max(leaks)) / 3
    line = scatter("lines", [leak for leak, _ in front], [loss for _, loss in front]) | {
        "name": "Pareto set",
        "line": {"color": GREY, "dash": "dot", "shape": "hv"},
        "hoverinfo": "skip",
    }
    traces = [
        _point(contestant, each.leak, 100 * each.loss, f"{100 * each.loss:+.1f} points of error")
        | {"error_y": _bars(contestant, 100 * each.loss_margin, 100 * each.loss_margin)}
        | {"mode": "markers+text", "text": _label(contestant), "showlegend": False}
        | {"textposition": "middle right" if each.leak < right else "middle left"}
        for contestant, each in drawn
    ]
    return figure(
        [line, *traces],
        xaxis=axis("Leakage (AUC of a membership attack)"),
        yaxis=axis("Added error (percentage points)"),
        height=420,
    )


def _point(contestant: Contestant, x: float, y: float, hover: str) -> dict[str, Any]:
    mark = contestant_mark(contestant)
    return scatter("markers", [x], [y], name=_label(contestant)) | {
        "marker": {"color": mark.colour, "symbol": mark.symbol, "size": 8},
        "hoverinfo": "text",
        "hovertext": f"{as_text(str(contestant))}: {hover}",
    }


def _bars(contestant: Contestant, below: float, above: float) -> dict[str, Any]:
    look = {"color": contestant_mark(contestant).colour, "width": 7, "thickness": 1}
    return {"array": [above], "arrayminus": [below], "symmetric": False, **look}


def _label(contestant: Contestant) -> str:
    return as_text(shortened(str(contestant), _LONGEST_LABEL, 9))
