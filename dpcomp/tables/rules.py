"""Reading a column's cells by what the user said about the file."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dpcomp.tables import dates
from dpcomp.tables.cells import (
    DATE_STYLES,
    NUMBER_STYLES,
    Cells,
    Plain,
    Style,
    Texts,
    fold,
    read_cells,
)
from dpcomp.tables.reading import Reading
from dpcomp.tables.text.regular import Column, texts_of

Run: TypeAlias = NDArray[Any] | Column
"""Cells of one column: texts, floats or moments."""

_CHOSEN = {
    "point": Style.POINT,
    "comma": Style.COMMA,
    "day-first": Style.DAY_FIRST,
    "month-first": Style.MONTH_FIRST,
    "year-first": Style.DAY_FIRST,
}
_RIVALS = dict([NUMBER_STYLES, NUMBER_STYLES[::-1], DATE_STYLES, DATE_STYLES[::-1]])
_OF_TYPE = {None: tuple(Style), "number": NUMBER_STYLES, "date": DATE_STYLES, "text": ()}


def customs_of(reading: Reading, found: Collection[Style]) -> frozenset[Style]:
    """The styles that the file shows, with those that the user chose in place of their rivals."""
    chosen = _chosen(reading)
    return frozenset({*found, *chosen} - {_RIVALS[style] for style in chosen})


def _chosen(reading: Reading) -> list[Style]:
    return [_CHOSEN[word] for word in (reading.decimal, reading.dates) if word]


def as_texts(run: Run, most: int | None = None) -> Texts:
    if isinstance(run, Column):
        return texts_of(run.strings[:most])
    return run[:most] if run.dtype == object else Plain.of(run[:most]).texts()


@dataclass(frozen=True)
class Rules:
    reading: Reading
    type: str | None

    def read(self, run: Run) -> Cells | Plain:
        if isinstance(run, Column):
            plain = run.plain
        else:
            plain = None if run.dtype == object else Plain.of(run)
        if plain is None:
            year_first = self.reading.dates == "year-first"
            return self._obeying(read_cells(as_texts(run), year_first=year_first))
        if self.reading.missing and plain.styles != DATE_STYLES:
            is_gap = np.isin(plain.values, self._gap_values())
            plain = Plain(np.where(is_gap, np.nan, plain.values), plain.styles)
        is_as_said = set(plain.styles) <= set(_OF_TYPE[self.type])
        return plain if is_as_said else self._obeying(plain.as_cells())

    def _gap_values(self) -> list[float]:
        values = read_cells(np.array(self.reading.missing, dtype=object)).values[Style.POINT]
        return [float(value) for value in values if not np.isnan(value)]

    def _obeying(self, cells: Cells) -> Cells:
        values, missing = cells.values, cells.missing
        for style in _chosen(self.reading):
            values[_RIVALS[style]] = np.nan
        if self.type == "text":
            missing = np.array([not text.strip() for text in cells.texts], bool)
        if self.reading.missing:
            markers = set(map(fold, self.reading.missing))
            missing = missing | [fold(text) in markers for text in cells.texts]
            missing |= np.isin(values[list(NUMBER_STYLES)], self._gap_values()).any(axis=0)
            values[:, missing] = np.nan
        if self.type == "date":
            point, comma = values[list(NUMBER_STYLES)]
            numbers = np.where(np.isnan(point), comma, point)
            is_number = ~np.isnan(numbers)
            for style in DATE_STYLES:
                values[style, is_number] = dates.from_numbers(numbers[is_number])
        values[[style for style in Style if style not in _OF_TYPE[self.type]]] = np.nan
        return dataclasses.replace(cells, missing=missing)
