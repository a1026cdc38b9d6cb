"""The options of streams."""

from collections.abc import Mapping
from typing import Any, Self

from dpcomp.bench.options import column, option
from dpcomp.planning.common_options import (
    SettleOptions,
    TargetOptions,
    epsilons_option,
    trials_option,
)
from dpcomp.planning.histogram_options import bounds_text, parse_bounds
from dpcomp.planning.table_options import PeopleOptions
from dpcomp.spelling import option_text
from dpcomp.tables.histogram import MAX_CELLS, Histogram

OF_TABLES = ("columns", "weight", "bounds", "person", "caps")


class StreamOptions(TargetOptions, PeopleOptions, SettleOptions):
    """Compare ways to release a count of SOURCE at every step, as its records arrive.

    SOURCE is a table with a column of times, an array with each step's count, or an example's name.

    \b
    dpcomp stream cancelled-flights
    dpcomp stream visits.csv --columns day --window 7 --person patient --rhos 0.1,1
    """

    takes_counts = True

    columns: str | None = column(
        "When each record arrived: a date, or a number.",
        label="Time",
        shape="TIME",
        unset="the only column of dates or numbers",
        parse=option_text,
        is_essential=True,
    )
    steps: int | None = option(
        None,
        "How often an answer is released.",
        shape="T",
        unset="each day or value, up to 1,024 steps",
        low=1,
        high=MAX_CELLS,
        is_essential=True,
    )
    window: int | None = option(
        None,
        "Count only the records of the last so many steps.",
        shape="W",
        unset="all so far",
        low=1,
        high=MAX_CELLS,
        is_essential=True,
    )
    weight: str | None = column(
        "How many records each row stands for.", unset="none, so a row is a record"
    )
    bounds: tuple[Any, ...] | None = option(
        None,
        "The first and the last time, as in 2024-01-01:2024-12-31.",
        shape="FIRST:LAST",
        unset="from the data",
        parse=parse_bounds,
        spell=bounds_text,
    )
    epsilons: tuple[float, ...] = epsilons_option((0.1, 0.3, 1.0, 3.0, 10.0))
    trials: int = trials_option(50)

    @classmethod
    def restore(cls, stored: Mapping[str, Any], data: Any, files: Mapping[str, bytes]) -> Self:
        unused = dict.fromkeys(OF_TABLES if isinstance(data, Histogram) else ())
        return super().restore({**stored, **unused}, data, files)
