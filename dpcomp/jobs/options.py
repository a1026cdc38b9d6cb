"""The options of a run, their defaults and their limits."""

import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.errors import InputError, blame
from dpcomp.jobs.commas import list_text
from dpcomp.jobs.typed import Parsers, TypedOptions, as_items, as_number, as_whole, minding_commas
from dpcomp.tables.axes import Bounds
from dpcomp.tables.counts import MAX_RECORDS
from dpcomp.tables.histogram import MAX_CELLS, End

EPSILONS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
TRIALS = 25
SEED = 0

LEAST_EPSILON, GREATEST_EPSILON = 1e-9, 1e9
MAX_EPSILONS = 64
MAX_ALGORITHMS = 256
MAX_TRIALS = 100_000
MAX_SEED = 2**63 - 1

_MOMENT = r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)?"


@dataclass(frozen=True)
class Options(TypedOptions):
    """None leaves the choice to the data."""

    columns: str | tuple[str, ...] | None = None
    """Text stays whole until the table is known, because a column's name may hold a comma."""
    weight: str | None = None
    """The column that says how many records a row stands for."""
    bounds: tuple[Bounds | None, ...] | None = None
    domain: tuple[int, ...] | None = None
    scale: int | None = None
    algorithms: tuple[str, ...] | None = None
    epsilons: tuple[float, ...] = EPSILONS
    trials: int = TRIALS
    seed: int = SEED

    @classmethod
    def parsers(cls) -> Parsers:
        return PARSERS


def parse_columns(given: Any) -> str | tuple[str, ...]:
    return given if isinstance(given, str) else tuple(map(str, as_items(given)))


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


def parse_scale(given: Any) -> int:
    return as_whole(given, "The scale, a number of records,", 1, MAX_RECORDS)


def parse_algorithms(given: Any) -> tuple[str, ...]:
    labels = map(str, as_items(given))
    typed = dict.fromkeys(
        label if registry.is_path(label.partition(":")[0]) else "".join(label.split())
        for label in labels
    )
    swept = itertools.chain.from_iterable(map(registry.sweep, typed))
    chosen = list(itertools.islice(swept, MAX_ALGORITHMS + 1))
    if not 1 <= len(chosen) <= MAX_ALGORITHMS:
        raise InputError(
            f"Choose from 1 to {MAX_ALGORITHMS} algorithms, counting each combination of a sweep."
        )
    return tuple(dict.fromkeys(chosen))


def _epsilons(given: Any) -> tuple[float, ...]:
    items = as_items(given.split() if isinstance(given, str) and "," not in given else given)
    for item in items:
        if not LEAST_EPSILON <= as_number(item) <= GREATEST_EPSILON:
            raise InputError(
                f"Epsilon must be a positive number from {LEAST_EPSILON:g} to "
                f"{GREATEST_EPSILON:g}, not “{item}”. Give a list such as 0.01,0.1,1."
            )
    epsilons = sorted({as_number(item) for item in items})
    if not 1 <= len(epsilons) <= MAX_EPSILONS:
        raise InputError(f"Give from 1 to {MAX_EPSILONS} epsilons, not {len(epsilons):,}.")
    return tuple(epsilons)


parse_epsilons = minding_commas(_epsilons, whole=False)


def parse_trials(given: Any) -> int:
    return as_whole(given, "The number of trials", 1, MAX_TRIALS)


def parse_seed(given: Any) -> int:
    return as_whole(given, "The seed", 0, MAX_SEED)


def parse_jobs(given: Any) -> int | None:
    with blame("jobs"):
        return None if given is None else as_whole(given, "The number of jobs", 1, 1024)


PARSERS: Parsers = {
    "columns": parse_columns,
    "weight": str,
    "bounds": parse_bounds,
    "domain": parse_domain,
    "scale": parse_scale,
    "algorithms": parse_algorithms,
    "epsilons": parse_epsilons,
    "trials": parse_trials,
    "seed": parse_seed,
}


def nearest_level(levels: Iterable[float], wanted: float) -> float:
    """By ratio, as on a logarithmic axis."""
    return min(levels, key=lambda level: abs(math.log(level / wanted)))


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def bounds_text(bounds: Iterable[Bounds | None]) -> str:
    def text(end: End) -> str:
        return str(end) if isinstance(end, np.datetime64) else number_text(end)

    return ",".join(":".join(map(text, pair or ())) for pair in bounds)


def epsilons_text(epsilons: Iterable[float]) -> str:
    return list_text([*map(number_text, epsilons)], whole=False)
