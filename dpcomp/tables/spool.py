"""Columns that are read once and gone through several times, in bounded memory."""

import functools
import os
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO

import numpy as np

from dpcomp.tables.cells import Cells, Floats, Plain, Style

_IN_MEMORY = 192 * 2**20

_Place = Floats | int
"""Values, or their offset in the file."""


class Spool:
    """A column's style is settled only by its last row, so every reading is kept until then.

    What does not fit in memory goes to a temporary file that has no name.
    """

    def __init__(self, sharing: int) -> None:
        """`sharing` is the number of spools that share the memory."""
        self._room = _IN_MEMORY // sharing
        self.lengths: list[int] = []
        self._places: list[dict[Style, _Place]] = []

    def add(self, cells: Cells | Plain) -> None:
        if isinstance(cells, Plain):
            self.lengths.append(len(cells.values))
            self._places.append(dict.fromkeys(cells.styles, self._write(cells.values)))
            return
        places: dict[Style, _Place] = {}
        for style, values in zip(Style, cells.values, strict=True):
            same = (s for s in places if np.array_equal(cells.values[s], values, equal_nan=True))
            if (twin := next(same, None)) is not None:
                places[style] = places[twin]
            elif not np.isnan(values).all():
                places[style] = self._write(values[cells.codes])
        self.lengths.append(len(cells.codes))
        self._places.append(places)

    @functools.cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def _write(self, values: Floats) -> _Place:
        self._room -= values.nbytes
        if self._room >= 0:
            return values
        place = self._file.tell()
        self._file.write(values.tobytes())
        self._file.flush()
        return place

    def runs(self, style: Style) -> Iterator[Floats]:
        """NaN stands where a cell is missing or does not fit."""
        for length, places in zip(self.lengths, self._places, strict=True):
            if isinstance(place := places.get(style), int):
                # Without seeking, so that threads can share it.
                yield np.frombuffer(os.pread(self._file.fileno(), 8 * length, place))
            else:
                yield np.full(length, np.nan) if place is None else place
