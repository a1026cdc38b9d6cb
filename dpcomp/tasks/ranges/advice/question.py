"""What the adviser is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from dpcomp.algorithms.ranges.common.post import METHODS
from dpcomp.bench.advice.search import LEAST_CONFIRMING
from dpcomp.bench.options import option
from dpcomp.errors import InputError, blame
from dpcomp.planning.advisers import (
    confirming_option,
    epsilon_option,
    for_release_option,
    searched_ends,
    searched_option,
)
from dpcomp.spelling import as_number
from dpcomp.tasks.ranges.options import QueryOptions
from dpcomp.tasks.ranges.problem import MAX_SCALE, RELATIVE, RMS, WORST

SEARCHED = (1e-6, 10.0)
OPTION_OF_MEASURE = {RMS: "max_error", WORST: "max_query_error", RELATIVE: "max_relative_error"}

_ERROR = re.compile(r"(?P<number>.*?)\s*(?P<unit>%|per ?cent|records?)?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ]\d{3})+")


class AdviceOptions(QueryOptions):
    max_error: str | None = option(
        None,
        "The root mean square over the counts: in records, as in 50, or as a share, as in 1%. The "
        "worst count is further off.",
        label="I can accept an error of",
        shape="E|P%",
        is_essential=True,
    )
    max_query_error: str | None = option(
        None,
        "In place of an average: the most that any one count may be off by, in records.",
        label="Or: every count within",
        shape="E",
        is_essential=True,
    )
    max_relative_error: str | None = option(
        None,
        "Or the most that any one count may be off by, as a share of itself, as in 5%.",
        label="Or: every count within this share of itself",
        shape="P%",
    )
    above: int | None = option(
        None,
        "That share is asked only of the counts above this, as small ones cannot meet it.",
        label="For counts above",
        shape="M",
        unset="0",
        low=0,
        high=MAX_SCALE,
    )
    epsilon: float | None = epsilon_option()
    for_release: bool = for_release_option()
    post: tuple[str, ...] = option(
        (),
        "The post-processing to try. It costs no privacy, and evens out negative counts.",
        label="Post-processing",
        unset="what suits the target, or none if you name the algorithms",
        among=METHODS,
        may_be_blank=True,
    )
    public_count: bool = option(
        False,
        "Some algorithms need the number of records. Otherwise they pay for it from ε.",
        label="The number of records is public",
    )
    epsilons: tuple[float, ...] | None = searched_option(SEARCHED)  # type: ignore[assignment]
    trials: int | None = confirming_option(LEAST_CONFIRMING)  # type: ignore[assignment]


@dataclass(frozen=True)
class Question:
    """It has a `max_error` or an `epsilon`."""

    max_error: float | None = None
    is_share: bool = False
    """Whether `max_error` is a share of the records, and not a number of them."""
    epsilon: float | None = None
    searched: Sequence[float] = SEARCHED
    public_count: bool = False
    measure: str = RMS
    """The score that `max_error` limits, and that algorithms are ranked by."""
    above: int | None = None
    """For `RELATIVE`: the counts up to this are exempt."""
    delta: float = 0.0

    @property
    def option(self) -> str:
        """The one that gave its `max_error`."""
        return OPTION_OF_MEASURE[self.measure]


def question_of(options: AdviceOptions) -> Question:
    asked = {m: x for m, name in OPTION_OF_MEASURE.items() if (x := getattr(options, name))}
    if len(asked) + (options.epsilon is not None) != 1:
        raise InputError(
            "Give either the error that you can accept, as in 50 or 1%, or the epsilon that you "
            "have." + " Give only one kind of error." * (len(asked) > 1),
            "max_error",
        )
    if options.above is not None and RELATIVE not in asked:
        raise InputError("This goes with an error as a share of each count. Give one.", "above")
    question = Question(public_count=options.public_count, delta=options.delta or 0.0)
    searched = searched_ends(options, SEARCHED)
    if options.epsilon is not None:
        return replace(question, epsilon=options.epsilon)
    ((measure, given),) = asked.items()
    with blame(OPTION_OF_MEASURE[measure]):
        error, is_share = _parse_error(given)
        if measure == RELATIVE and not is_share:
            raise InputError(f"Give a percentage, as in 5%, not “{given}”.")
        if measure == WORST and is_share:
            raise InputError(
                "Give a number of records, as in 50. A share of each count has its own option."
            )
    question = replace(question, max_error=error, searched=searched, measure=measure)
    if measure == RELATIVE:
        return replace(question, above=options.above or 0)
    return replace(question, is_share=is_share)


def _parse_error(given: Any) -> tuple[float, bool]:
    parts = _ERROR.fullmatch(" ".join(str(given).split()))
    assert parts
    text, is_share = parts["number"], (parts["unit"] or "r")[0].lower() != "r"
    is_grouped = not is_share and _GROUPED.fullmatch(text)
    value = as_number(re.sub(r"\D", "", text) if is_grouped else text)
    if not 1e-30 <= value <= (100 if is_share else 1e30):
        raise InputError(
            "The error must be a positive number of records, as in 50, or a share of them up to "
            f"100%, as in 0.5%. Write decimals with a point. It cannot be “{given}”."
        )
    return (value / 100 if is_share else value), is_share
