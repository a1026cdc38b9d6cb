"""How one release's error is spread over the workload's queries."""

import numpy as np

from dpcomp.dashboard.figures.theme import HIGHLIGHT, Figure, axis, figure, mark_of, scatter
from dpcomp.export import figure_text
from dpcomp.tasks.ranges.dashboard.replay import Replay

_MOST_POINTS = 2000


def error_figure(replay: Replay, chosen: int | None) -> Figure:
    """Each point is a query. Of a long workload, evenly spaced ranks are drawn."""
    order = replay.by_error
    ranks = np.linspace(0, len(order) - 1, min(len(order), _MOST_POINTS)).round().astype(int)
    queries = order[ranks]
    sizes = np.abs(replay.errors)
    points = scatter("markers", sizes[queries].tolist(), ((ranks + 1) / len(order)).tolist()) | {
        "marker": {"color": mark_of(replay.trial.label).colour, "size": 6},
        "hoverinfo": "text",
        "hovertext": [
            f"Query {query + 1:,} is off by {figure_text(sizes[query])}<br>Click to see its range."
            for query in queries
        ],
        "customdata": [replay.trial.link(query=query + 1) for query in queries.tolist()],
    }
    traces = [points]
    if chosen is not None:
        size, share = float(sizes[chosen]), (int((order == chosen).argmax()) + 1) / len(order)
        ring = {"symbol": "circle-open", "size": 16, "color": HIGHLIGHT, "line": {"width": 3}}
        traces.append(scatter("markers", [size], [share], marker=ring, hoverinfo="skip"))
    return figure(
        traces,
        xaxis=axis("Error of an answer (records)", rangemode="tozero"),
        yaxis=axis("Queries with at most this error", tickformat=".0%", range=[0, 1.04]),
        showlegend=False,
    )
