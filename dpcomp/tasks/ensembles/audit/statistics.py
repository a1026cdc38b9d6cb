"""What is computed from each published table. Its edges and its counts can both leak."""

from collections.abc import Sequence

import numpy as np

from dpcomp.algorithms.publishing.common.table import Published
from dpcomp.algorithms.records import Records
from dpcomp.bench.audit.pairs import Statistics

_OF_COUNTS = (
    "the count of the new record's cell and class",
    "the excess over the first input in the new record's cell and class",
    "the distance from the first input in the new record's cell and class",
    "the distance from the second input in the new record's cell and class",
    "the excess over the first input of the other classes in the new record's cell",
    "how much nearer the counts are to the second input's than to the first's",
    "the total of the new record's class",
    "the total",
    "the total's distance from the first input's",
    "the mean distance of the counts from the first input's",
    "the share of counts that equal the first input's",
    "the number of counts that are not zero",
    "the largest count",
    "the number of cells",
    "whether it met its limit on cells (1 for yes)",
)
_OF_EDGES = (
    "the number of intervals of attribute {}",
    "the distance from the new record down to an edge of attribute {}",
    "the distance from the new record up to an edge of attribute {}",
    "the distance from the new record to the nearest inner edge of attribute {}",
    "the lowest inner edge of attribute {}",
    "the highest inner edge of attribute {}",
    "the span of the edges of attribute {}",
)


class TableStatistics:
    """The second input is the first with the records `added`, and without those `removed`.

    The added records are alike. Tables differ in size, but each gives the same statistics.
    """

    def __init__(self, first: Records, added: Records, removed: Records) -> None:
        self._first, self._added, self._removed = first, added, removed
        self._record, self._label = added.take(np.arange(1)), int(added.labels[0])
        self._values: list[float] = added.values[:, 0].tolist()
        self._names = [
            *_OF_COUNTS,
            *(name.format(index) for index in range(len(first.attributes)) for name in _OF_EDGES),
        ]

    def __call__(self, tables: Sequence[Published]) -> Statistics:
        rows = np.array([self._of_counts(table) + self._of_edges(table) for table in tables], float)
        return dict(zip(self._names, rows.T, strict=True))

    def _of_counts(self, table: Published) -> list[float]:
        counts, label = table.counts, self._label
        cell = int(table.cut.cell_of(self._record.values)[0])
        errors = counts - table.cut.count(self._first)
        sizes, error, total = np.abs(errors), errors[cell, label], counts.sum()
        second = errors + table.cut.count(self._removed) if len(self._removed) else errors.copy()
        second[cell, label] -= len(self._added)
        distance = sizes.sum()
        return [
            counts[cell, label],
            error,
            abs(error),
            abs(second[cell, label]),
            errors[cell].sum() - error,
            distance - np.abs(second).sum(),
            counts[:, label].sum(),
            total,
            abs(total - len(self._first)),
            distance / sizes.size,
            1 - np.count_nonzero(sizes) / sizes.size,
            float(np.count_nonzero(counts)),
            counts.max(),
            len(counts),
            table.met_limit,
        ]

    def _of_edges(self, table: Published) -> list[float]:
        found: list[float] = []
        for value, array in zip(self._values, table.cut.edges, strict=True):
            edges = array.tolist()
            span, inner = edges[-1] - edges[0], edges[1:-1]
            below = max((edge for edge in inner if edge <= value), default=edges[0])
            above = min((edge for edge in inner if edge > value), default=edges[-1])
            nearest = min((abs(edge - value) for edge in inner), default=span)
            found += (
                len(inner) + 1,
                value - below,
                above - value,
                nearest,
                edges[1],
                edges[-2],
                span,
            )
        return found
