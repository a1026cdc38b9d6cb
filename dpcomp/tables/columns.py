"""Settling a column's type and style from all of its cells."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dpcomp.errors import InputError
from dpcomp.tables.cells import (
    DATE_STYLES,
    NUMBER_STYLES,
    Cells,
    Floats,
    Plain,
    Style,
    Texts,
    answers,
    fold,
    quote,
    read_cells,
)
from dpcomp.tables.dates import DOTTED, FULL_YEAR, date_text
from dpcomp.tables.suspects import Codes, date_notes
from dpcomp.wording import counted

EXAMPLES = 3
_STYLE_NAMES = ("decimal point", "decimal comma", "day first", "month first")


@dataclass(frozen=True)
class ColumnSummary:
    """Every row is counted once: in `count`, `missing` or `unparsed`."""

    name: str
    type: Literal["number", "date", "text"]
    count: int
    min: int | float | str | None
    max: int | float | str | None
    missing: int
    unparsed: int
    examples: tuple[str, ...]
    problem: str | None
    style: str | None = None
    """Where the other style would give other values."""


class Tally:
    """A running account of one column in every style, so that one pass is enough.

    `customs` are the styles that the rest of the file shows; they break a tie. A column with a
    `given_type` keeps it, however few cells fit.
    """

    def __init__(
        self,
        name: str,
        customs: Collection[Style] = (),
        given_type: str | None = None,
        gaps: Collection[str] = (),
    ) -> None:
        self.name, self.customs, self._given_type = name, customs, given_type
        self._codes = [Codes() for _ in NUMBER_STYLES]
        self._first_date: str | None = None
        self._filled = self._missing = 0
        self._fits = np.zeros(len(Style), dtype=int)
        self._counts = np.zeros(len(Style), dtype=int)
        self._lows = np.full(len(Style), np.inf)
        self._highs = np.full(len(Style), -np.inf)
        self._rejects: list[list[str]] = [[] for _ in Style]
        self._disputed: dict[tuple[Style, Style], str] = {}
        self._two_way: dict[tuple[Style, Style], str] = {}
        self._proofs: dict[Style, str] = {}
        self._units: set[str] = set()
        self._flagged: Counter[bool] = Counter()  # by whether the flag is a top code
        self._flags: dict[bool, str] = {}
        self._markers: Counter[str] = Counter()
        self._gaps, self._has_plus = set(map(fold, gaps)), False

    def add(self, cells: Cells | Plain) -> None:
        if isinstance(cells, Cells):
            self._add_each(cells)
        elif np.isinf(cells.values).any():
            self._add_each(cells.as_cells())
        else:
            self._add_alike(cells)

    def _add_alike(self, plain: Plain) -> None:
        gaps, styles = np.isnan(plain.values), list(plain.styles)
        values = plain.values[~gaps] if gaps.any() else plain.values
        self._missing += len(plain.values) - len(values)
        if not len(values):
            return
        self._filled += len(values)
        self._fits[styles] += len(values)
        self._counts[styles] += len(values)
        for style in Style:
            if style in styles:
                self._extend(style, values)
            elif not self._rejects[style]:
                self._rejects[style].append(plain.text(values[0]))
        if len(styles) == 1:
            self._disputed.setdefault(NUMBER_STYLES, plain.text(values[0]))
            self._proofs.setdefault(styles[0], plain.text(values[0]))

    def _extend(self, style: Style, values: Floats) -> None:
        low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
        self._lows[style] = min(self._lows[style], low)
        self._highs[style] = max(self._highs[style], high)
        if style in NUMBER_STYLES:
            self._codes[style].add(values, low, high)

    def _add_each(self, cells: Cells) -> None:
        values, usable = cells.values, np.isfinite(cells.values)
        repeats = np.bincount(cells.codes, minlength=len(cells.texts))
        self._missing += int(repeats[cells.missing].sum())
        self._filled += int(repeats[~cells.missing].sum())
        self._fits += ~np.isnan(values) @ repeats
        self._counts += usable @ repeats
        for style in Style:
            self._extend(style, values[style, usable[style]])
        if not self._first_date and (is_date := usable[list(DATE_STYLES)].any(axis=0)).any():
            self._first_date = cells.texts[is_date.argmax()].strip()
        self._units |= cells.units
        self._has_plus |= "+" in cells.texts
        for index in np.flatnonzero(cells.missing).tolist():
            self._markers[fold(cells.texts[index])] += int(repeats[index])
        for index in (index for index in cells.flagged if usable[:, index].any()):
            is_top = (text := cells.texts[index].strip()).endswith("+")
            self._flagged[is_top] += int(repeats[index])
            self._flags.setdefault(is_top, text)
        for rejects, used in zip(self._rejects, usable, strict=True):
            found = (str(text).strip() for text in cells.texts[~used & ~cells.missing][:EXAMPLES])
            rejects[:] = list(dict.fromkeys([*rejects, *found]))[:EXAMPLES]
        for one, other in (NUMBER_STYLES, DATE_STYLES):
            differs = (values[one] != values[other]) & (usable[one] | usable[other])
            if differs.any():
                self._disputed.setdefault((one, other), cells.texts[differs.argmax()])
            if (two_way := differs & usable[one] & usable[other]).any():
                self._two_way.setdefault((one, other), cells.texts[two_way.argmax()])
            for style, rival in ((one, other), (other, one)):
                if (proofs := usable[style] & ~usable[rival]).any():
                    self._proofs.setdefault(style, cells.texts[proofs.argmax()])

    @property
    def style(self) -> Style | None:
        """The style that fits the most cells, or None for text."""
        return next(iter(self._leaders()), None)

    @property
    def proven(self) -> Style | None:
        """The style, if the cells themselves rule out its rival."""
        leaders = self._leaders()
        is_shown = len(leaders) == 1 and _rivals(leaders[0]) in self._disputed
        return leaders[0] if is_shown else None

    def summary(self) -> ColumnSummary:
        style, missing, problem = self.style, self._missing, str(self.problem() or "") or None
        if style is None:
            given = sum(self._markers[word] for word in answers(self._has_plus) - self._gaps)
            return ColumnSummary(
                self.name, "text", self._filled + given, None, None, missing - given, 0, (), problem
            )
        count = int(self._counts[style])
        show = _number if style in NUMBER_STYLES else date_text
        known = count and not problem
        return ColumnSummary(
            name=self.name,
            type="number" if style in NUMBER_STYLES else "date",
            count=count,
            min=show(self._lows[style]) if known else None,
            max=show(self._highs[style]) if known else None,
            missing=missing,
            unparsed=self._filled - count,
            examples=tuple(text[:60] for text in self._rejects[style]),
            problem=problem,
            style=_STYLE_NAMES[style] if known and _rivals(style) in self._disputed else None,
        )

    def check_numbers(self) -> None:
        if self.style not in NUMBER_STYLES:
            self.check_filled()
            example = quote(next(itertools.chain(*self._rejects), ""))
            raise InputError(
                f"Column {self.name!r} holds {'dates' if self.style else 'text'}, such as "
                f"{example}. Choose a column of numbers."
            )

    def check_filled(self) -> None:
        if not self._filled and not self.summary().count:
            raise InputError(f"Column {self.name!r} has no values. Choose another column.")

    def notes(self) -> list[str]:
        summary, notes = self.summary(), []
        if self.style is Style.COMMA and NUMBER_STYLES in self._disputed and not summary.problem:
            example = quote(self._disputed[NUMBER_STYLES])
            notes.append(f"Column {self.name!r} is read with decimal commas, as in {example}.")
        if self._units and summary.type == "number":
            signs = " and ".join(sorted(self._units))
            notes.append(f"Column {self.name!r} is read without its {signs} signs.")
        if (style := self.style) is not None and not summary.problem:
            notes += self._doubts(style)
        if summary.unparsed:
            notes.append(
                f"Column {self.name!r} has {counted(summary.unparsed, 'cell')} with no usable "
                f"{summary.type}, such as {', '.join(map(quote, summary.examples))}."
            )
        return notes

    def _doubts(self, style: Style) -> Iterator[str]:
        if style in NUMBER_STYLES:
            for is_top, text in sorted(self._flags.items()):
                yield (
                    f"Column {self.name!r} has {counted(self._flagged[is_top], 'cell')} with a "
                    f"{'top code' if is_top else 'flag'}, such as {quote(text)}. The number is "
                    "read without it."
                )
            text = self._two_way.get(NUMBER_STYLES, "")
            if style is Style.POINT and "," in text and not self.proven:
                yield f"Column {self.name!r} has commas for thousands, as in {quote(text)}."
            yield from self._codes[style].notes(self.name)
            if not self._given_type:
                yield from date_notes(self.name, self._lows[style], self._highs[style])
        elif self._first_date and not FULL_YEAR.search(self._first_date) and self._counts[style]:
            first, last = (date_text(ends[style])[:10] for ends in (self._lows, self._highs))
            yield (
                f"Column {self.name!r} has years of two digits, as in {quote(self._first_date)}, "
                f"and is read as {first} to {last}. If that is wrong, write the years in full."
            )

    def _leaders(self) -> list[Style]:
        best = self._fits.max()
        # Beside bands such as 18-64, a top code is one more band.
        votes = best - self._flagged[True] * (best < self._filled)
        if not best or (2 * votes < self._filled and not self._given_type):
            return []
        rivals = _rivals(Style(int(self._fits.argmax())))
        leaders = [style for style in rivals if self._fits[style] == best]
        is_dotted = self._first_date and DOTTED.match(self._first_date)
        customs = [Style.DAY_FIRST] if is_dotted and rivals == DATE_STYLES else self.customs
        customary = [style for style in leaders if style in customs]
        return customary if len(customary) == 1 else leaders

    def problem(self) -> InputError | None:
        """Why the values are in doubt, and the choice that would settle it."""
        if not (leaders := tuple(self._leaders())):
            if self._given_type in (None, "text") or not self._filled:
                return None
            return InputError(
                f"No cell of column {self.name!r} reads as a {self._given_type}. It holds "
                f"{quote(self._rejects[0][0])}.",
                "types",
            )
        rivals = _rivals(leaders[0])
        field, choice = (
            ("decimal", "Choose the decimal mark: point or comma.")
            if rivals == NUMBER_STYLES
            else ("dates", "Choose the order of dates: day-first or month-first.")
        )
        mixed = all(style in self._proofs for style in rivals)
        if mixed and (rivals in self._two_way or len(leaders) > 1):
            one, other = (quote(self._proofs[style]) for style in rivals)
            return InputError(
                f"Column {self.name!r} mixes two ways of writing, as in {one} and {other}. "
                "Write all its cells the same way."
            )
        if leaders not in self._disputed:
            return None
        example = quote(self._disputed[rivals])
        doubt = (
            f"the mark in {example} starts the decimals or groups thousands"
            if rivals == NUMBER_STYLES
            else f"the day or the month comes first in {example}"
        )
        return InputError(
            f"Column {self.name!r} is ambiguous: nothing in the file shows whether {doubt}. "
            f"{choice}",
            field,
        )


def _rivals(style: Style) -> tuple[Style, Style]:
    return NUMBER_STYLES if style in NUMBER_STYLES else DATE_STYLES


def find_customs(rows: Texts) -> set[Style]:
    """The styles that some column of a sample proves."""
    tallies = [Tally("") for _ in rows.T]
    for tally, column in zip(tallies, rows.T, strict=True):
        tally.add(read_cells(column))
    return proven_by(tallies)


def proven_by(tallies: Collection[Tally]) -> set[Style]:
    return {tally.proven for tally in tallies if tally.proven is not None}


def _number(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) <= 2**53 else float(value)
