"""Pictures of labelled records."""

from collections.abc import Iterator, Sequence

import numpy as np

from dpcomp.algorithms.records import Records
from dpcomp.dashboard.figures.theme import Figure, Trace, as_text, axis, class_mark, figure, scatter
from dpcomp.tasks.labelled.marked_records import spread
from dpcomp.wording import shortened

MOST_POINTS = 1500
_LONGEST_NAME = 28


def class_figure(classes: Sequence[str], sizes: Sequence[int]) -> Figure:
    names = [_short(name) for name in classes]
    places = list(range(len(classes)))
    bars = {
        "type": "bar",
        "x": places,
        "y": list(sizes),
        "hovertext": names,
        "marker": {"color": class_mark(0).colour},
        "hovertemplate": "%{hovertext}: %{y:,} records<extra></extra>",
    }
    return figure(
        [bars],
        xaxis=axis("", tickvals=places, ticktext=names, zeroline=False, showgrid=False),
        yaxis=axis("Records"),
    )


def points_figures(
    tables: Sequence[Records], shown: Sequence[tuple[int, str]], classes: Sequence[str]
) -> list[Figure]:
    """Each table over two attributes, on the same axes."""
    drawn = [_thinned(table) for table in tables]
    axes = []
    for index, name in shown:
        values = np.concatenate([table.values[index] for table in drawn])
        room = 0.04 * (np.ptp(values) or 1)
        axes.append(axis(name, range=[values.min() - room, values.max() + room], zeroline=False))
    (x, _), (y, _) = shown
    return [figure([*_points(each, x, y, classes)], xaxis=axes[0], yaxis=axes[1]) for each in drawn]


def _points(table: Records, x: int, y: int, classes: Sequence[str]) -> Iterator[Trace]:
    for label, name in enumerate(classes):
        own, mark = table.values[:, table.labels == label], class_mark(label)
        marker = {"color": mark.colour, "symbol": mark.symbol, "opacity": 0.65}
        yield scatter("markers", own[x].tolist(), own[y].tolist(), name=_short(name), marker=marker)


def _thinned(table: Records) -> Records:
    count = min(len(table), MOST_POINTS)
    return table.take(np.flatnonzero(spread(table.labels, count, np.random.default_rng(0))))


def _short(name: str) -> str:
    return as_text(shortened(name, _LONGEST_NAME))
