"""The standard workloads, and workloads from lists of ranges."""

import math

import numpy as np

from dpcomp.algorithms.ranges.common.queries import AllRanges, Shape, Workload
from dpcomp.algorithms.registry import join_label, split_label
from dpcomp.errors import InputError
from dpcomp.privacy.noise import Floats

MAX_QUERIES = 2**20
RANDOM_QUERIES = 2000
RANDOM_DEFAULTS = {"queries": RANDOM_QUERIES, "shortest": 0, "longest": 100, "seed": 0}
# Scoring all ranges sorts the running sums once for every range of the shorter axis.
_MAX_ALL_RANGES_SORTED = 10**7

TABLE = "cells-and-totals"
BY_COLUMNS = "automatic"
"""In place of a name: `TABLE` for categories that have no order, or else the default."""
STANDARD = {
    "prefix": "every range that starts at the first cell",
    "random": f"{RANDOM_QUERIES:,} random ranges",
    "identity": "each cell alone",
    "all-ranges": "every possible range",
    TABLE: "each cell alone, with the subtotals and the total",
}


def default_workload(shape: Shape) -> str:
    return "prefix" if len(shape) == 1 else "random"


def standard_workload(label: str, shape: Shape) -> Workload:
    """A workload by name. `random` takes parameters, as in `random:queries=500:seed=1`."""
    name, parameters = split_label(label)
    if name not in STANDARD:
        raise InputError(
            f"There is no workload “{label}”. Choose from {', '.join(STANDARD)}, or give a file."
        )
    if name == "random":
        return _random_ranges(shape, parameters)
    if parameters:
        raise InputError(f"The workload {name} takes no parameters.")
    if name == "all-ranges":
        return _all_ranges(shape)
    if name == TABLE:
        return _cells_and_totals(shape)
    cells = np.indices(shape).reshape(len(shape), -1).T
    return Workload(shape, np.zeros_like(cells) if name == "prefix" else cells, cells)


def listed_workload(lo: Floats, hi: Floats, shape: Shape) -> Workload:
    """A workload from a user's ranges, each checked against the domain."""
    if lo.ndim != 2 or lo.shape != hi.shape:
        raise InputError("Give each query of the workload a start and an end on every axis.")
    if lo.shape[1] != len(shape):
        raise InputError(
            f"The workload has {lo.shape[1]}D ranges and the data is {len(shape)}D. "
            "Choose another workload or other columns."
        )
    _check_count(len(lo))
    is_whole = np.isfinite(lo) & np.isfinite(hi) & (lo == np.floor(lo)) & (hi == np.floor(hi))
    faults = {
        "has an end that is missing or not a whole number": ~is_whole,
        "ends before it starts": hi < lo,
        f"lies outside the domain of {'x'.join(map(str, shape))} cells": (lo < 0) | (hi >= shape),
    }
    for fault, where in faults.items():
        if where.any():
            query = np.argwhere(where)[0, 0]
            ends = ", ".join(f"{a:g} to {b:g}" for a, b in zip(lo[query], hi[query], strict=True))
            raise InputError(
                f"Query {query + 1} of the workload ({ends}) {fault}. "
                "Cells are numbered from 0, and both ends are included."
            )
    return Workload(shape, lo.astype(np.int64), hi.astype(np.int64))


def _check_count(queries: int) -> None:
    if not 1 <= queries <= MAX_QUERIES:
        raise InputError(f"A workload has from 1 to {MAX_QUERIES:,} queries, not {queries:,}.")


def _cells_and_totals(shape: Shape) -> Workload:
    """Along each axis, one cell or all of them."""
    places = np.indices([side + (side > 1) for side in shape]).reshape(len(shape), -1).T
    is_total = places == shape
    return Workload(shape, np.where(is_total, 0, places), places - is_total)


def _all_ranges(shape: Shape) -> Workload:
    *shorter, longest = sorted(shape)
    if longest * math.prod(side * (side + 1) // 2 for side in shorter) > _MAX_ALL_RANGES_SORTED:
        raise InputError(
            "all-ranges takes 2D domains up to about 256x256. Choose fewer cells, or random."
        )
    return AllRanges(shape)


def _random_ranges(shape: Shape, parameters: dict[str, str]) -> Workload:
    """DPBench's rule: on each axis a uniform length, then a uniform place where it fits."""
    given = _random_parameters(parameters)
    queries, sides = given["queries"], np.array(shape)
    shortest = np.maximum(1, np.ceil(sides * given["shortest"] / 100)).astype(np.int64)
    longest = np.maximum(shortest, sides * given["longest"] // 100)
    rng = np.random.default_rng(given["seed"])
    lengths = rng.integers(shortest, longest + 1, size=(queries, len(shape)))
    lo = rng.integers(0, sides - lengths + 1)
    return Workload(shape, lo, lo + lengths - 1)


def _random_parameters(parameters: dict[str, str]) -> dict[str, int]:
    are_whole = all(text.isdecimal() and len(text) < 19 for text in parameters.values())
    if not (are_whole and parameters.keys() <= RANDOM_DEFAULTS.keys()):
        raise InputError(
            f"random takes whole numbers for {', '.join(RANDOM_DEFAULTS)}, as in "
            "random:queries=500:seed=1."
        )
    given = RANDOM_DEFAULTS | {name: int(text) for name, text in parameters.items()}
    _check_count(given["queries"])
    if not given["shortest"] <= given["longest"] <= 100:
        raise InputError(
            "The shortest and the longest range are percentages of a side, from 0 to 100, and the "
            "shortest may not be the larger."
        )
    return given


def canonical_workload(label: str) -> str:
    """One spelling for each standard workload: only what differs from the defaults."""
    name, parameters = split_label(label)
    given = _random_parameters(parameters).items()
    return join_label(name, {key: n for key, n in given if n != RANDOM_DEFAULTS[key]})
