"""The options of a run, their defaults and their limits.

Each parser takes an option as it is typed or as a Python value.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

from dpcomp.algorithms import registry
from dpcomp.errors import InputError, blame
from dpcomp.tables.binning import Bounds
from dpcomp.tables.counts import MAX_RECORDS
from dpcomp.tables.histogram import MAX_CELLS

EPSILONS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
TRIALS = 25
SEED = 0

LEAST_EPSILON, GREATEST_EPSILON = 1e-9, 1e9
MAX_EPSILONS = 64
MAX_ALGORITHMS = 256
MAX_TRIALS = 100_000
MAX_SEED = 2**63 - 1

_DIGITS = re.compile(r"\d{1,20}|\d{1,3}([, _]\d{3}){1,6}")
_POWER_OF_TEN = re.compile(r"\d{1,3}(\.\d{1,9})?e\+?\d{1,2}", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the data."""

    columns: str | tuple[str, ...] | None = None
    """Text stays whole until the table is known, because a column's name may hold a comma."""
    bounds: tuple[Bounds | None, ...] | None = None
    domain: tuple[int, ...] | None = None
    scale: int | None = None
    algorithms: tuple[str, ...] | None = None
    epsilons: tuple[float, ...] = EPSILONS
    trials: int = TRIALS
    seed: int = SEED

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """An option that is None or blank takes its default."""
        parsed = {}
        for name, value in given.items():
            if value is not None and not (isinstance(value, str) and not value.strip()):
                with blame(name):
                    parsed[name] = PARSERS[name](value)
        return cls(**parsed)


def parse_columns(given: Any) -> str | tuple[str, ...]:
    return given if isinstance(given, str) else tuple(map(str, _items(given)))


def parse_bounds(given: Any) -> tuple[Bounds | None, ...]:
    """`LO:HI` for each column. An empty entry leaves that column's bounds to the data."""
    pairs = given.split(",") if isinstance(given, str) else _items(given)
    if not any(pair is None or isinstance(pair, Iterable) for pair in pairs):
        pairs = [pairs]
    return tuple(_bounds_pair(pair, given) for pair in pairs)


def _bounds_pair(pair: Any, given: Any) -> Bounds | None:
    if pair is None or (isinstance(pair, str) and not pair.strip()):
        return None
    ends = [_number(end) for end in (pair.split(":") if isinstance(pair, str) else _items(pair))]
    if len(ends) != 2 or not all(map(math.isfinite, ends)):
        raise InputError(
            f"Cannot read the bounds “{given}”. Give two finite numbers for each column, without "
            "thousands marks, as in 0:100 or 17:90,1:99."
        )
    lo, hi = ends
    if lo > hi:
        raise InputError(f"The bounds {lo:.15g}:{hi:.15g} are reversed. Give the lower one first.")
    if lo == hi:
        raise InputError(f"The bounds {lo:.15g}:{hi:.15g} are equal. Raise the upper one.")
    return lo, hi


def parse_domain(given: Any) -> tuple[int, ...]:
    sides = re.split(r"[x×*]", given.lower()) if isinstance(given, str) else _items(given)
    return tuple(
        _whole(side, "Each side of the domain, as in 512 or 64x64,", 1, MAX_CELLS) for side in sides
    )


def parse_scale(given: Any) -> int:
    return _whole(given, "The scale, a number of records,", 1, MAX_RECORDS)


def parse_algorithms(given: Any) -> tuple[str, ...]:
    typed = dict.fromkeys("".join(str(label).lower().split()) for label in _items(given))
    swept = itertools.chain.from_iterable(map(registry.sweep, typed))
    labels = list(itertools.islice(swept, MAX_ALGORITHMS + 1))
    if not 1 <= len(labels) <= MAX_ALGORITHMS:
        raise InputError(
            f"Choose from 1 to {MAX_ALGORITHMS} algorithms, counting each combination of a sweep."
        )
    return tuple(dict.fromkeys(labels))


def parse_epsilons(given: Any) -> tuple[float, ...]:
    items = _items(given.split() if isinstance(given, str) and "," not in given else given)
    for item in items:
        if not LEAST_EPSILON <= _number(item) <= GREATEST_EPSILON:
            raise InputError(
                f"Epsilon must be a positive number from {LEAST_EPSILON:g} to "
                f"{GREATEST_EPSILON:g}, not “{item}”. Give a list such as 0.01,0.1,1."
            )
    epsilons = sorted({_number(item) for item in items})
    if not 1 <= len(epsilons) <= MAX_EPSILONS:
        raise InputError(f"Give from 1 to {MAX_EPSILONS} epsilons, not {len(epsilons):,}.")
    return tuple(epsilons)


def parse_trials(given: Any) -> int:
    return _whole(given, "The number of trials", 1, MAX_TRIALS)


def parse_seed(given: Any) -> int:
    return _whole(given, "The seed", 0, MAX_SEED)


def parse_jobs(given: Any) -> int | None:
    with blame("jobs"):
        return None if given is None else _whole(given, "The number of jobs", 1, 1024)


PARSERS: dict[str, Callable[[Any], Any]] = {
    "columns": parse_columns,
    "bounds": parse_bounds,
    "domain": parse_domain,
    "scale": parse_scale,
    "algorithms": parse_algorithms,
    "epsilons": parse_epsilons,
    "trials": parse_trials,
    "seed": parse_seed,
}


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def bounds_text(bounds: Iterable[Bounds | None]) -> str:
    return ",".join(":".join(map(number_text, pair or ())) for pair in bounds)


def epsilons_text(epsilons: Iterable[float]) -> str:
    return ",".join(map(number_text, epsilons))


def _items(given: Any) -> list[Any]:
    if isinstance(given, str):
        return [item.strip() for item in given.split(",") if item.strip()]
    try:
        return list(given)
    except TypeError:
        return [given]


def _number(given: Any) -> float:
    """NaN where `given` is no number."""
    try:
        return float(given.replace("−", "-") if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _whole(given: Any, subject: str, low: int, high: int) -> int:
    text = str(given).strip()
    value: float = math.nan
    if _DIGITS.fullmatch(text):
        value = int(re.sub(r"\D", "", text))
    # A typed 1.000 may mean one or a thousand, so a point is taken only beside an exponent.
    elif _POWER_OF_TEN.fullmatch(text) or isinstance(given, float):
        value = float(text)
    if not low <= value <= high or value != int(value):
        raise InputError(
            f"{subject} must be a whole number from {low:,} to {high:,}, not “{text}”."
        )
    return int(value)
