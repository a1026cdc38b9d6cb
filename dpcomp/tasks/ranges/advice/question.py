"""What the adviser is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.bench.options import option
from dpcomp.errors import InputError
from dpcomp.planning.common_options import (
    GREATEST_EPSILON,
    LEAST_EPSILON,
    MAX_TRIALS,
    epsilons_text,
    parse_epsilons,
)
from dpcomp.spelling import as_number
from dpcomp.tasks.ranges.advice.search import LEAST_CONFIRMING
from dpcomp.tasks.ranges.options import RangeOptions

SEARCHED = (1e-6, 10.0)

_ERROR = re.compile(r"(?P<number>.*?)\s*(?P<unit>%|per ?cent|records?)?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ]\d{3})+")


class AdviceOptions(RangeOptions):
    max_error: str | None = option(
        None,
        "The root mean square over the counts: in records, as in 50, or as a share, as in 1%. The "
        "worst count is further off.",
        label="I can accept an error of",
        shape="E|P%",
        is_essential=True,
    )
    epsilon: float | None = option(
        None,
        "In place of an error: find the best algorithms at this level of privacy.",
        label="Or: I have this epsilon",
        shape="E",
        low=LEAST_EPSILON,
        high=GREATEST_EPSILON,
        is_essential=True,
    )
    public_count: bool = option(
        False,
        "Some algorithms need the number of records. Otherwise they pay for it from ε.",
        label="The number of records is public",
    )
    epsilons: tuple[float, ...] | None = option(  # type: ignore[assignment]
        None,
        "The greatest epsilon to search, or both ends.",
        label="Epsilons to search",
        shape="[LO,]HI",
        unset=epsilons_text(SEARCHED),
        parse=parse_epsilons,
    )
    trials: int | None = option(  # type: ignore[assignment]
        None,
        "Fresh trials to confirm the advice with.",
        unset=f"at least {LEAST_CONFIRMING}",
        low=1,
        high=MAX_TRIALS,
    )


@dataclass(frozen=True)
class Question:
    """It has a `max_error` or an `epsilon`."""

    max_error: float | None = None
    is_share: bool = False
    """Whether `max_error` is a share of the records, and not a number of them."""
    epsilon: float | None = None
    searched: Sequence[float] = SEARCHED
    public_count: bool = False


def question_of(options: AdviceOptions) -> Question:
    if (options.max_error is None) == (options.epsilon is None):
        raise InputError(
            "Give either the error that you can accept, as in 50 or 1%, or the epsilon that you "
            "have.",
            "max_error",
        )
    if options.epsilon is not None:
        if options.epsilons:
            raise InputError("With one epsilon, there is no range to search.", "epsilons")
        return Question(epsilon=options.epsilon, public_count=options.public_count)
    ends = options.epsilons or SEARCHED
    searched = ends[0] if len(ends) > 1 else min(SEARCHED[0], ends[0]), ends[-1]
    return Question(*_parse_error(options.max_error), None, searched, options.public_count)


def _parse_error(given: Any) -> tuple[float, bool]:
    parts = _ERROR.fullmatch(" ".join(str(given).split()))
    assert parts
    text, is_share = parts["number"], (parts["unit"] or "r")[0].lower() != "r"
    is_grouped = not is_share and _GROUPED.fullmatch(text)
    value = as_number(re.sub(r"\D", "", text) if is_grouped else text)
    if not 1e-30 <= value <= (100 if is_share else 1e30):
        raise InputError(
            "The error must be a positive number of records, as in 50, or a share of them up to "
            f"100%, as in 0.5%. Write decimals with a point. It cannot be “{given}”.",
            "max_error",
        )
    return (value / 100 if is_share else value), is_share
