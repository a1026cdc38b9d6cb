"""Telling totals from records, by arithmetic.

Rows that share a *mark* (a label, a word of one, an empty cell, a place) are tried together as the
sums of the rows above them, below them, or with the same other labels. Evidence is counted in bits:
n bits mean that records would agree so well about once in 2**n tables.
"""

import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpcomp.tables.cells import (
    LONGEST_VALUE,
    NUMBER_STYLES,
    Floats,
    Style,
    Texts,
    quote,
    read_cells,
)
from dpcomp.tables.text.records import Rows

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_MOST_COLUMNS, _WINDOW_CELLS = 60, 2**20
_MOST_MARKS, _MOST_LEVELS, _MOST_STATISTICS = 12, 8, 6
# The bits that are needed: with a telling word, with an odd cell, at an end, and elsewhere.
_NAMED, _ODD, _AT_END, _AMID = 1, 4, 6, 9
# A word removes no row. It lowers the evidence that is needed, and earns a note.
_WORD = r"\b(?:(?:sub-?)?total[sei]?|sum(?:me)?|(?:ins)?gesamt)\b"
_NAME = re.compile(
    rf"(?:.*{_WORD}|(?-i:[Aa]ll)|mean|average)\W*(?:\(.*\))?|{_WORD}.*(?P<loose>)", re.I
)


@dataclass(frozen=True)
class Verdict:
    totals: Flags
    doubts: Flags
    """The rows that only look like totals."""
    values: Floats


def search(
    runs: Iterable[Rows], customs: Collection[Style]
) -> tuple[dict[int, str], dict[int, str]]:
    """The totals and the rows that look like them, by line. One window of rows is held at once."""
    proven: dict[int, str] = {}
    doubted: dict[int, str] = {}
    held: list[Rows] = []
    # A row that stands out may be the sum of more than a window: its line, text, values and the
    # sum of all ordinary rows above it are kept.
    peaks: list[tuple[int, str, Floats, Floats]] = []
    sums = sizes = largest = np.zeros(1)
    windows = 0
    for run in itertools.chain(runs, [None]):
        held += [run] if run else []
        if not held or (run and sum(each.cells.size for each in held) < _WINDOW_CELLS):
            continue
        rows, windows = functools.reduce(Rows.__add__, held), windows + 1
        verdict = find_totals(rows.cells, customs)
        for found, flags in ((proven, verdict.totals), (doubted, verdict.doubts)):
            found |= {
                int(n): quote(" ".join(r))
                for n, r in zip(rows.lines[flags], rows.cells[flags], strict=True)
            }
        # The window's end may cut a group, so that group starts the next window instead.
        cut = len(rows) - int(verdict.totals[::-1].argmax()) - 1
        cut = cut if run and 2 * cut > len(rows) else len(rows)
        held, values = [rows[cut:]] if cut < len(rows) else [], np.nan_to_num(verdict.values[:cut])
        is_total = np.isin(rows.lines[:cut], list(proven))
        with np.errstate(all="ignore"):
            sizes = np.maximum(sizes, abs(values).sum(axis=0))
            stands_out = (abs(values) > sizes / 50).any(axis=1)
            ordinary = values * ~(stands_out | is_total)[:, None]
            running, largest = (
                sums + ordinary.cumsum(axis=0),
                np.maximum(largest, abs(ordinary).max(axis=0)),
            )
        for n in np.flatnonzero(stands_out).tolist():
            peaks.append(
                (
                    int(rows.lines[n]),
                    quote(" ".join(rows.cells[n])),
                    values[n].copy(),
                    running[n].copy(),
                )
            )
        sums = running[-1]
    edges = [0 * sums, *(peak[-1] for peak in peaks), sums]
    for n, (line, text, own, above) in enumerate(peaks if windows > 1 else ()):
        parts = np.stack([above - edges[n], edges[n + 2] - above, sums])
        if (
            np.isclose(parts, own, rtol=1e-6, atol=0) & (abs(own) > 10 * largest) & (largest > 0)
        ).any():
            proven[line] = text
    return proven, doubted


def find_totals(rows: Texts, customs: Collection[Style]) -> Verdict:
    with np.errstate(all="ignore"):
        sheet = _Sheet(rows[:, :_MOST_COLUMNS], customs)
        for _ in range(_MOST_LEVELS):
            if sheet.kept.sum() < 3 or not len(found := sheet.next_level()):
                break
            sheet.kept[found] = False
    return Verdict(~sheet.kept, sheet.doubts & sheet.kept, sheet.all_values)


class _Sheet:
    def __init__(self, rows: Texts, customs: Collection[Style]) -> None:
        self.kept = np.ones(len(rows), bool)
        self.doubts, self.named, self.odd = (np.zeros(len(rows), bool) for _ in range(3))
        self.all_values = np.full(rows.shape, np.nan)
        self.codes: list[Indices] = []
        self.marks: list[Indices] = []
        for index, column in enumerate(rows.T):
            self._add(index, column, customs)
        self.values = self.all_values[:, np.nan_to_num(self.all_values).any(axis=0)]
        self.grain = np.array([_grain(column) for column in self.values.T])

    def _add(self, index: int, column: Texts, customs: Collection[Style]) -> None:
        cells = read_cells(column)
        codes, fits = cells.codes, np.isfinite(cells.values)
        style = max(
            NUMBER_STYLES,
            key=lambda s: (fits[s].sum(), s in customs, np.nansum(abs(cells.values[s]))),
        )
        if 2 * fits[style, codes].sum() >= (~cells.missing[codes]).sum():
            self.all_values[:, index] = np.where(fits[style], cells.values[style], np.nan)[codes]
        texts = np.full(len(cells.texts), "0", object)
        is_word = np.asarray(~fits.any(axis=0))
        texts[is_word] = [text.strip()[:LONGEST_VALUE] for text in cells.texts[is_word]]
        for code in np.flatnonzero(is_word & ~cells.missing):
            if name := _NAME.fullmatch(texts[code]):
                self.doubts |= (rows := codes == code)
                self.named |= rows & (name["loose"] is None)
        if index == 0 or np.isnan(self.all_values[:, index]).all():
            odd = (texts == "") | (is_word & (is_word[codes].mean() < 0.5))
            self.odd |= odd[codes] & (odd[codes].mean() <= 0.5)
        self.codes.append(codes)
        # Of numbers, only the lowest and the highest may be a code for "all", such as 0 or 99.
        own = self.all_values[:, index]
        is_inner = (own > np.fmin.reduce(own)) & (own < np.fmax.reduce(own))
        self.marks.append(np.where(is_inner, 0, codes + 1))
        if any(" " in text for text in texts):
            for end in (0, -1):
                words = np.array([text.split(" ")[end] for text in texts], object)
                self.marks.append(pd.factorize(words)[0][codes] + 1)

    def next_level(self) -> Indices:
        """The best-proven totals among the rows that are left."""
        rows = np.flatnonzero(self.kept)
        if len(found := self._statistics(rows)):
            return found
        trials = [(*self._tried(rows, *each), each[0]) for each in self._groupings(rows)]
        for surplus, found, marked in sorted(trials, key=lambda trial: -trial[0])[:1]:
            self.doubts[rows[marked]] |= surplus >= 0
            return found
        return found

    def _groupings(self, rows: Indices) -> Iterator[tuple[Flags, Indices, float]]:
        """The rows that may be totals, each row's group, and the bits that are needed."""
        values, places = np.nan_to_num(self.values[rows]), np.arange(len(rows))
        if not values.size:
            return
        for end in (0, len(rows) - 1):
            yield places == end, 0 * places, _AT_END
        for marked, heavy in self._heavy_marks(rows, abs(values)):
            # A grand total at either end belongs to no group.
            apart = (values[:, heavy] > values[marked][:, heavy].max(axis=0)).all(axis=1)
            apart[1:-1] = False
            for groups in (marked.cumsum() - marked, marked.cumsum(), self._peers(rows, marked)):
                yield marked, np.where(apart, len(rows) + 1, groups), _AMID
        peaks = abs(values).max(axis=0) / abs(values).mean(axis=0)
        # With both signs, a running sum comes back to any value in time.
        for column in [n for n in np.argsort(-peaks) if values[:, n].min() >= 0][:3]:
            for step in (1, -1):
                marked, groups = _heads(values[::step, column], self.grain[column])
                if marked.sum() > 1 and (groups > 0).mean() > 0.7:
                    # The groups' lengths were chosen to fit, so each proves less.
                    yield marked[::step], groups[::step], _AMID + 3 * marked.sum()

    def _heavy_marks(self, rows: Indices, sizes: Floats) -> list[tuple[Flags, Flags]]:
        """Totals hold a large share of some column, and more than their number accounts for."""
        found: dict[bytes, tuple[float, Flags, Flags]] = {}
        for mark in (each[rows] for each in [self.named, self.odd, *self.marks]):
            counts = np.bincount(mark)[:, None] / len(rows)
            shares = np.stack([np.bincount(mark, size) / size.sum() for size in sizes.T], axis=1)
            heavy = (shares > 0.15) & (shares < 0.8) & (shares >= np.minimum(1.2 * counts, 0.49))
            for code in np.flatnonzero(heavy[1:].any(axis=1) & (counts[1:, 0] < 0.7)) + 1:
                marked = np.asarray(mark == code)
                # One ordinary row that is large says little.
                rank = np.nanmax(shares[code]) - counts[code, 0] + (marked.sum() > 1)
                found[marked.tobytes()] = rank + self.named[rows][marked].all(), marked, heavy[code]
        best = sorted(found.values(), key=lambda each: -each[0])[:_MOST_MARKS]
        return [each[1:] for each in best]

    def _peers(self, rows: Indices, marked: Flags) -> Indices:
        """Groups of the rows whose other labels agree, as in men, women and both of one year."""
        groups = np.zeros(len(rows), np.intp)
        for codes in (each[rows] for each in self.codes):
            is_shared = np.isin(codes[marked], codes[~marked]).mean() > 0.9
            if is_shared and np.isin(codes[~marked], codes[marked]).mean() > 0.9:
                groups = pd.factorize(groups * (codes.max() + 1) + codes)[0]
        return groups

    def _tried(
        self, rows: Indices, marked: Flags, groups: Indices, needed: float
    ) -> tuple[float, Indices]:
        """The bits beyond those needed, and the marked rows that are totals if it is positive."""
        own, total, terms = rows[marked], self.values[rows[marked]], self.values[rows[~marked]]

        def of_group(join: np.ufunc, start: float, cells: Floats | Flags) -> Floats:
            joined = np.full((groups.max() + 1, cells.shape[1]), start)
            for target, column in zip(joined.T, cells.T, strict=True):
                join.at(target, groups[~marked], column.astype(float))
            return joined[groups[marked]]

        sums = of_group(np.add, 0.0, np.nan_to_num(terms))
        low, high = of_group(np.fmin, np.inf, terms), of_group(np.fmax, -np.inf, terms)
        gaps = of_group(np.add, 0.0, np.isnan(terms))
        size = np.bincount(groups[~marked], minlength=groups.max() + 1)[groups[marked]]
        error, largest = abs(total - sums), np.maximum(abs(low), abs(high))
        rounding = np.maximum(self.grain * np.sqrt(size + 1)[:, None], 0.5 * (total % 1 == 0))
        adds_up = error <= np.minimum(rounding, 0.02 * abs(total)) + 1e-9 * abs(total)
        adds_up &= total != 0
        # Digits that agree are evidence, and so is a sum far above its largest term.
        each = np.log2(abs(total) / (self.grain + 4 * error))
        each += np.clip(2 * (abs(total) / largest - 1), -2, np.clip(each, 0, 8))
        bits = np.where(adds_up & (abs(total) != largest), each.clip(0), 0).sum(axis=1)
        # A rate or a mean lies among its terms. Any other figure speaks against a total.
        has_room = (gaps > 0) & (total > sums)
        against = ~adds_up & ~has_room & (low < high) & ~np.isnan(total)
        outside = (against & ((total < low) | (total > high))).sum(axis=1)
        agreeing, others = adds_up.sum(axis=1), against.sum(axis=1)
        is_marked = (self.odd | self.named)[own].all()
        bits -= (others + 2 * outside).clip(0, 3)
        bits -= 6 * (not is_marked and ((outside >= agreeing) & (outside > 0)).mean() > 0.3)
        # Among many columns, a few agree by chance.
        bits -= agreeing * np.log2(1 + others / agreeing.clip(1))
        fits = adds_up.any(axis=1)
        summed = adds_up.any(axis=0) if fits.any() else has_room.any(axis=0)
        reaches = ~(total < sums - rounding)[:, summed].any(axis=1) & (size > 0) & summed.any()
        suppressed = reaches & ((gaps > 0) | np.isnan(total))[:, summed].any(axis=1)
        is_named, share = self.named[own].all(), size[fits | suppressed].sum() / len(terms)
        if 3 * (fits | suppressed).sum() < 2 * (size > 0).sum() or not share:
            return -np.inf, own[:0]
        # A few lucky rows do not speak for the others of their mark.
        if not is_named and 2 * (bits > 0).sum() < (size > 1).sum() - is_marked * suppressed.sum():
            return -np.inf, own[:0]
        # A pattern that repeats, at any scale, such as doses of 1, 2 and 3, counts once.
        shapes = np.nan_to_num(largest / total)[fits][:, summed].round(9)
        _, distinct = np.unique(shapes, axis=0, return_index=True)
        evidence = bits[fits][distinct].sum()
        if is_named:
            needed = _NAMED - (fits.sum() > 1 or (suppressed & (size > 1)).any())
        elif is_marked:
            needed = min(needed, _ODD)
        elif size.max() < 3:
            needed += 3
        needed += (
            0
            if share >= 0.75 or (is_named and (outside < agreeing.clip(1)).any())
            else 2 * _AMID + 2 * fits.sum()
        )
        towers = suppressed[0] and (total > 2 * high)[:, summed].all() and not against.any()
        if (
            not groups.any()
            and marked[[0, -1]].any()
            and size[0] > 2
            and (evidence >= _ODD or towers)
        ):
            self.doubts[own] = True
        if evidence < needed:
            return evidence - needed, own[:0]
        # Offices also leave out the rows that they suppress, so a proven mark may exceed its sum.
        return evidence - needed + 100 * share, own[fits | suppressed | (reaches & (size > 2))]

    def _statistics(self, rows: Indices) -> Indices:
        """Last rows that each hold a statistic of the rest, if one is a proven sum or mean."""
        for cut in range(max(len(rows) - _MOST_STATISTICS, 2), len(rows)):
            last, above = self.values[rows[cut:]], self.values[rows[:cut]]
            if not last.size or self.named[rows[:cut]].any():
                break
            sums, count = np.nansum(above, axis=0), np.isfinite(above).sum(axis=0).clip(1)
            ordered, mean = np.sort(above, axis=0), sums / count
            places = np.stack([0 * count, count - 1, (count - 1) // 2, count // 2])
            low, high, *middle = np.take_along_axis(ordered, places, axis=0)
            spread = np.sqrt(np.nansum((above - mean) ** 2, axis=0) / (count - 1))
            known = np.stack([sums, mean, low, high, sum(middle) / 2, spread, count])
            grain = np.array([[_grain(cell[None], 1) for cell in row] for row in last])
            close = abs(last - known[:, None]) <= grain / 2
            holds = (close | np.isnan(last)).all(axis=2) & close.any(axis=2)
            # Round terms have a round sum.
            steps = np.stack([np.maximum(grain, self.grain), grain])
            bits = np.where(close[:2], np.log2((high - low) / steps).clip(0), 0).sum(axis=2)
            is_proven = self.named[rows[cut:]] | (bits >= _AMID + np.log2(cut))
            if holds.any(axis=0).all() and (proven := (holds[:2] & is_proven).any(axis=0)).any():
                return rows[cut + proven.argmax() * (not self.odd[rows[cut]]) :]
        return rows[:0]


def _grain(values: Floats, most: float = np.inf) -> float:
    """The step in which the values come, such as 0.01 or 5."""
    values = values[abs(values) < 2**53]
    for digits in range(7):
        whole = (scaled := values * 10**digits).round()
        if (abs(whole) < 2**62).all() and (abs(scaled - whole) < 1e-3).all():
            return float(min(np.gcd.reduce(whole.astype(np.int64)) or 1, most) / 10**digits)
    return 1e-7


def _heads(values: Floats, grain: float) -> tuple[Flags, Indices]:
    """The rows that equal the sum of those right below them, and each row's group."""
    sums, places = np.cumsum(values), np.arange(len(values))
    ends = np.searchsorted(sums, sums + values + grain / 2) - 1
    fits = (abs(sums[ends] - sums - values) < grain / 2) & (ends > places) & (values > 0)
    heads, groups, end = places < 0, 0 * places, -1
    for row in np.flatnonzero(fits).tolist():
        if row > end:
            heads[row], end = True, ends[row]
            groups[row : end + 1] = row + 1
    return heads, groups
