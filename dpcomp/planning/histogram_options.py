"""The options that turn one or two columns into a histogram."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from dpcomp.bench.options import Options, column, option
from dpcomp.errors import InputError
from dpcomp.planning.common_options import TaskOptions, parse_columns
from dpcomp.spelling import as_items, as_number, as_whole, number_text
from dpcomp.tables.axes import Bounds
from dpcomp.tables.histogram import MAX_CELLS, End, Histogram, domain_text

OF_TABLES = ("columns", "weight", "bounds")
"""The options that mean nothing for counts."""

_MOMENT = r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)?"


def parse_bounds(given: Any) -> tuple[Bounds | None, ...]:
    """`LO:HI` for each column. An empty entry leaves that column's bounds to the data."""
    pairs = given.split(",") if isinstance(given, str) else as_items(given)
    if not any(pair is None or isinstance(pair, Iterable) for pair in pairs):
        pairs = [pairs]
    return tuple(_bounds_pair(pair, given) for pair in pairs)


def _bounds_pair(pair: Any, given: Any) -> Bounds | None:
    if pair is None or (isinstance(pair, str) and not pair.strip()):
        return None
    if isinstance(pair, str):
        dated = re.fullmatch(rf"\s*({_MOMENT})\s*:\s*({_MOMENT})\s*", pair)
        pair = dated.groups() if dated else pair.split(":")
    ends: list[Any] = [*map(_end, as_items(pair))]
    if len(ends) != 2 or None in ends or type(ends[0]) is not type(ends[1]):
        raise InputError(
            f"Cannot read the bounds “{given}”. Give two finite numbers for each column, without "
            "thousands marks, as in 0:100 or 17:90,1:99, or dates as in 2020-01-01:2024-06-30."
        )
    lo, hi = ends
    if lo > hi:
        raise InputError(
            f"The bounds {bounds_text([(lo, hi)])} are reversed. Give the lower one first."
        )
    if lo == hi and isinstance(lo, float):
        raise InputError(f"The bounds {lo:.15g}:{hi:.15g} are equal. Raise the upper one.")
    return lo, hi


def _end(given: Any) -> End | None:
    if not re.fullmatch(_MOMENT, text := str(given).strip()):
        return number if math.isfinite(number := as_number(given)) else None
    try:
        return np.datetime64(text)
    except ValueError:
        return None


def parse_domain(given: Any) -> tuple[int, ...]:
    sides = re.split(r"[x×*]", given.lower()) if isinstance(given, str) else as_items(given)
    return tuple(
        as_whole(side, "Each side of the domain, as in 512 or 64x64,", 1, MAX_CELLS)
        for side in sides
    )


def bounds_text(bounds: Iterable[Bounds | None]) -> str:
    def text(end: End) -> str:
        return str(end) if isinstance(end, np.datetime64) else number_text(end)

    return ",".join(":".join(map(text, pair or ())) for pair in bounds)


class BinningOptions(Options):
    takes_counts = True

    columns: str | tuple[str, ...] | None = option(
        None, "One or two columns of a table.", shape="A[,B]", parse=parse_columns
    )
    """Text stays whole until the table is known, because a column's name may hold a comma."""
    weight: str | None = column(
        "How many records each row stands for.", unset="none, so a row is a record"
    )
    bounds: tuple[Bounds | None, ...] | None = option(
        None,
        "As in 0:100, or 17:90,1:99, or 2020-01-01:2024-06-30.",
        shape="LO:HI[,LO:HI]",
        unset="from the data",
        parse=parse_bounds,
        spell=bounds_text,
    )
    domain: tuple[int, ...] | None = option(
        None,
        "The number of cells: 512, or 64x64 for two columns.",
        label="Cells",
        shape="512|64x64",
        unset="automatic",
        parse=parse_domain,
        spell=domain_text,
    )


class HistogramOptions(TaskOptions, BinningOptions):
    @classmethod
    def restore(cls, stored: Mapping[str, Any], data: Any, files: Mapping[str, bytes]) -> Self:
        unused = dict.fromkeys(OF_TABLES if isinstance(data, Histogram) else ())
        return super().restore({**stored, **unused}, data, files)
