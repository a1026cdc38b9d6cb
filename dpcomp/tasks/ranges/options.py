"""The options of range queries."""

from collections.abc import Mapping
from typing import Any, Self

from dpcomp.algorithms.ranges.common.post import METHODS, RAW
from dpcomp.bench.options import option
from dpcomp.planning.common_options import DeltaOptions, SettleOptions, TargetOptions
from dpcomp.planning.histogram_options import HistogramOptions, parse_domain
from dpcomp.planning.sources import open_content
from dpcomp.planning.table_options import PeopleOptions, SchemaOptions
from dpcomp.spelling import as_whole
from dpcomp.tables.counts import MAX_RECORDS
from dpcomp.tables.histogram import Histogram
from dpcomp.tasks.ranges.workload_files import Ranges, open_workload, read_ranges

WORKLOAD_FILE = "workload.csv"
"""In a bundle."""


class QueryOptions(DeltaOptions, SchemaOptions, PeopleOptions, HistogramOptions):
    """What the benchmark and the adviser share."""

    scale: int | None = option(
        None, "Resample to this many records.", unset="as it is", low=1, high=MAX_RECORDS
    )
    workload: str | Ranges | None = option(
        None,
        "The queries whose answers are scored: prefix, random, identity, all-ranges, "
        "cells-and-totals, a file, or on the site the key of a shared one.",
        shape="NAME|FILE",
        unset="prefix in 1D, random in 2D",
        parse=lambda given: given,
        spell=lambda ranges: ranges.name,
        open_file=open_workload,
    )

    post: tuple[str, ...] = option(
        (RAW,),
        "Post-processing, which costs no privacy: no negative counts, or whole ones too. Several "
        "are shown side by side.",
        label="Post-processing",
        among=METHODS,
        may_be_blank=True,
    )

    @classmethod
    def restore(cls, stored: Mapping[str, Any], data: Any, files: Mapping[str, bytes]) -> Self:
        given = {**stored, "workload": str(stored.get("workload") or "")}
        if isinstance(data, Histogram):
            given["schema"] = None
        if content := files.get(WORKLOAD_FILE):
            name = given["workload"] or WORKLOAD_FILE
            given["workload"] = read_ranges(name, open_content(content))
            # A file's ranges are cell numbers, so its domain is no longer the data's to choose.
            if not stored.get("schema"):
                given["domain"] = given.get("domain") or parse_domain(stored.get("cells", ""))
        return super().restore(given, data, files)


class RangeOptions(QueryOptions, TargetOptions, SettleOptions):
    """Benchmark range-query algorithms on SOURCE: a table, a .npy of counts or an example's name.

    \b
    dpcomp run flight-delays
    dpcomp run people.csv --columns age,hours --domain 64x64 --epsilons 0.1,1
    dpcomp run visits.csv --columns region,diagnosis --person patient --delta 1e-9
    """


def parse_scale(given: Any) -> int:
    return as_whole(given, "The scale", 1, MAX_RECORDS)
