"""Laying a domain out along one line, so that cells near on the line are near in the domain."""

from typing import NamedTuple

import numpy as np

from dpcomp.algorithms.prepared import prepared
from dpcomp.algorithms.ranges.common.queries import Shape
from dpcomp.algorithms.ranges.common.trees import height
from dpcomp.privacy.noise import Floats, Ints

# A thinner strip is covered by a row of squares, since one square would be nearly all padding.
_THINNEST = 4


class Curve(NamedTuple):
    """The row and column of each place on the line. In 2D, some places are padding."""

    rows: Ints
    columns: Ints
    place_of_cell: Ints

    def lay_out(self, x: Floats) -> Floats:
        line = np.zeros(len(self.rows))
        line[self.place_of_cell] = x
        return line

    def gather(self, line: Floats, edges: Ints) -> Floats:
        """The cells, given a line that is flat between `edges`. Padding hands its share back."""
        if len(line) == self.place_of_cell.size:
            return line[self.place_of_cell]
        widths = np.diff(edges)
        bucket = np.arange(len(widths)).repeat(widths)[self.place_of_cell]
        cells = np.bincount(bucket.ravel())
        return np.asarray(line[self.place_of_cell] * widths[bucket] / cells[bucket])


def curve_length(shape: Shape) -> int:
    side, squares = _squares(shape)
    return side * side * squares


def square_side(shape: Shape) -> int:
    """Aligned runs of 4^k places are squares, up to this side."""
    return _squares(shape)[0]


def _squares(shape: Shape) -> tuple[int, int]:
    if len(shape) == 1 or min(shape) == 1:
        return 1, max(shape)
    side: int = 2 ** height(min(max(shape), _THINNEST * min(shape)), 2)
    return side, -(-max(shape) // side)


@prepared
def curve_through(shape: Shape) -> Curve:
    """Hilbert's curve in 2D. A 1D domain is a single column of squares of side one."""
    side, squares = _squares(shape)
    i = j = np.zeros(1, dtype=np.int64)
    for s in 2 ** np.arange(height(side, 2)):
        i, j = np.r_[j, i, i + s, 2 * s - 1 - j], np.r_[i, j + s, j + s, s - 1 - i]
    # The curve leaves a square just where it enters the next one down.
    rows, columns = (side * np.arange(squares)[:, None] + i).ravel(), np.tile(j, squares)
    if squares > 1 and shape[-1] > shape[0]:
        rows, columns = columns, rows
    places = np.empty((rows.max() + 1, columns.max() + 1), dtype=np.int64)
    places[rows, columns] = np.arange(len(rows))
    cells = places[tuple(map(slice, shape))]
    return Curve(rows, columns, cells.reshape(shape).copy())
