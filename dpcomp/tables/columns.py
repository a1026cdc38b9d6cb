"""Settling a column's type and style from all of its cells."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dpcomp.tables.cells import DATE_STYLES, NUMBER_STYLES, Cells, Style, Texts, quote, read_cells

EXAMPLES = 3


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


class Tally:
    """A running account of one column in every style, so that one pass is enough.

    `customs` are the styles that the rest of the file shows; they break a tie.
    """

    def __init__(self, name: str, customs: Collection[Style] = ()) -> None:
        self.name = name
        self._customs = customs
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

    def add(self, cells: Cells) -> None:
        values, usable = cells.values, np.isfinite(cells.values)
        repeats = np.bincount(cells.codes, minlength=len(cells.texts))
        self._missing += int(repeats[cells.missing].sum())
        self._filled += int(repeats[~cells.missing].sum())
        self._fits += ~np.isnan(values) @ repeats
        self._counts += usable @ repeats
        self._lows = np.minimum(self._lows, values.min(axis=1, where=usable, initial=np.inf))
        self._highs = np.maximum(self._highs, values.max(axis=1, where=usable, initial=-np.inf))
        self._units |= cells.units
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
        return leaders[0] if len(leaders) == 1 else None

    def summary(self) -> ColumnSummary:
        style, missing = self.style, self._missing
        if style is None:
            return ColumnSummary(self.name, "text", self._filled, None, None, missing, 0, (), None)
        count, problem = int(self._counts[style]), self._problem()
        show = _number if style in NUMBER_STYLES else _date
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
        )

    def refusal(self) -> str | None:
        """Why the column cannot be used as numbers, if so."""
        if self.style in NUMBER_STYLES:
            return self._problem()
        if not self._filled:
            return f"Column {self.name!r} has no values. Choose another column."
        what = "dates, which cannot be an axis yet" if self.style else "text"
        example = quote(self._rejects[Style.POINT][0])
        return f"Column {self.name!r} holds {what}, such as {example}. Choose a column of numbers."

    def notes(self) -> list[str]:
        summary, notes = self.summary(), []
        if self.style is Style.COMMA and NUMBER_STYLES in self._disputed and not summary.problem:
            example = quote(self._disputed[NUMBER_STYLES])
            notes.append(f"Column {self.name!r} is read with decimal commas, as in {example}.")
        if self._units and summary.type == "number":
            signs = " and ".join(sorted(self._units))
            notes.append(f"Column {self.name!r} is read without its {signs} signs.")
        if summary.unparsed:
            notes.append(
                f"Column {self.name!r} has {counted(summary.unparsed, 'cell')} with no usable "
                f"{summary.type}, such as {', '.join(map(quote, summary.examples))}."
            )
        return notes

    def _leaders(self) -> list[Style]:
        best = self._fits.max()
        if not best or 2 * best < self._filled:
            return []
        rivals = NUMBER_STYLES if self._fits.argmax() in NUMBER_STYLES else DATE_STYLES
        leaders = [style for style in rivals if self._fits[style] == best]
        customary = [style for style in leaders if style in self._customs]
        return customary if len(customary) == 1 else leaders

    def _problem(self) -> str | None:
        leaders = tuple(self._leaders())
        rivals = NUMBER_STYLES if self.style in NUMBER_STYLES else DATE_STYLES
        mixed = all(style in self._proofs for style in rivals)
        if mixed and (rivals in self._two_way or len(leaders) > 1):
            one, other = (quote(self._proofs[style]) for style in rivals)
            return (
                f"Column {self.name!r} mixes two ways of writing, as in {one} and {other}. "
                "Write all its cells the same way."
            )
        if leaders not in self._disputed:
            return None
        example = quote(self._disputed[leaders[0], leaders[1]])
        if leaders == DATE_STYLES:
            return (
                f"Column {self.name!r} is ambiguous: nothing in the file shows whether the day or "
                f"the month comes first in {example}. Write dates as 2024-01-31."
            )
        return (
            f"Column {self.name!r} is ambiguous: the file does not settle whether the mark in "
            f"{example} starts the decimals or groups thousands. Remove thousands marks, or "
            "write decimals with a point and other than three digits, as in 1.2340."
        )


def find_customs(rows: Texts) -> set[Style]:
    """The styles that some column of a sample proves."""
    tallies = [Tally("") for _ in rows.T]
    for tally, column in zip(tallies, rows.T, strict=True):
        tally.add(read_cells(column))
    return {tally.proven for tally in tallies if tally.proven is not None}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _number(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) <= 2**53 else float(value)


def _date(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")
