"""The adviser's answer in words. It is made from the figures, so stored advice reads alike."""

import math
from collections.abc import Mapping
from typing import Any

from dpcomp.algorithms.ranges.common.post import RAW, WHOLE
from dpcomp.export import figure_text
from dpcomp.planning.advice_words import choice_words, level_words, unit_sentence
from dpcomp.tasks.ranges.advice.question import Question
from dpcomp.tasks.ranges.problem import MAX_SCALE, RELATIVE, RMS, WORST


def message_of(answer: Mapping[str, Any], question: Question) -> str:
    best, target = answer["candidates"][0], answer["max_error"]
    algorithm, level = choice_words(best), level_words(best)
    errors = f"in 95% of releases, {error_clause(best, question)}"
    remarks = [post_sentence(best), unit_sentence(best), gaussian_sentence(answer, question)]
    if not target:
        opening = f"At {level}, use {algorithm}: {errors}"
    elif answer["reachable"]:
        is_floor = best["epsilon"] <= question.searched[0]
        opening = (
            f"Use {algorithm} at {level}: {errors}" + " This ε is the smallest searched." * is_floor
        )
    else:
        kept = "the RMS error" if question.measure == RMS else "every count"
        kept += f" above {question.above:,}" if question.above else ""
        opening = (
            f"No algorithm is confirmed to keep {kept} within {amount(target, question)} at "
            f"any ε up to {best['epsilon']:g}. There, {algorithm} comes closest: {errors} "
            f"{_remedy(answer, question)}"
        )
    return " ".join(filter(None, [opening, *remarks]))


def amount(error: float, question: Question) -> str:
    """Of the question's measure."""
    if question.measure == RELATIVE:
        return f"{figure_text(100 * error)}%"
    return f"{figure_text(error)} records"


def error_clause(candidate: Mapping[str, Any], question: Question) -> str:
    """What holds in 95% of releases, to the end of a sentence, and a second sentence."""
    rms = f"{figure_text(candidate['rmse_p95'])} records"
    if question.measure == RMS:
        return (
            f"the root mean square (RMS) error over the queries is at most {rms}. "
            f"{worst_query_sentence(candidate)}"
        )
    most = amount(candidate["error_p95"], question)
    if question.measure == WORST:
        return f"every count is within {most} of the truth, and the RMS error is at most {rms}."
    return (
        f"every count above {question.above:,} is within {most} of itself. No count at all is "
        f"off by more than {figure_text(candidate['worst_query_p95'])} records, again in 95% of "
        "releases."
    )


def post_sentence(candidate: Mapping[str, Any]) -> str:
    if (method := candidate.get("post", RAW)) == RAW:
        return ""
    rounds = " and rounds the rest" if method == WHOLE else ""
    return f"“{method}” evens out negative counts{rounds} afterwards, which costs no privacy."


def gaussian_sentence(answer: Mapping[str, Any], question: Question) -> str:
    if (helps := answer.get("gaussian_helps")) is None:
        return ""
    others = answer["candidates"][1:]
    verdict = "Gaussian noise is worth it here" if helps else "Gaussian noise is not worth it here"
    other_side = "without δ" if helps else "with it"
    rival = next((each for each in others if (each["guarantee"] == "pure") == helps), None)
    if not rival:
        return f"{verdict}: {other_side}, no ε up to {question.searched[1]:g} meets the target."
    if question.max_error and answer["reachable"]:
        return f"{verdict}: {other_side}, {choice_words(rival)} needs ε = {rival['epsilon']:g}."
    error = amount(rival["error_p95"], question)
    return f"{verdict}: {other_side}, {choice_words(rival)} is best, at {error}."


def worst_query_sentence(candidate: Mapping[str, Any]) -> str:
    """It follows a sentence on the root mean square. Stored advice may lack the figure."""
    if (worst := candidate.get("worst_query_p95")) is None:
        return "That is an average, and the worst query can be several times as far off."
    if math.isclose(worst, candidate["rmse_p95"]):
        return "The worst query's error is the same."
    return (
        f"That is an average: the worst query is off by up to {figure_text(worst)} records, "
        "again in 95% of releases."
    )


def _remedy(answer: Mapping[str, Any], question: Question) -> str:
    if needed := answer["records_needed"]:
        return (
            f"With {needed:,} records of this shape, which is {needed - answer['records']:,} "
            "more, that share is reached."
        )
    if question.measure == RELATIVE:
        return "Accept more error, ask it only of larger counts, or use fewer cells."
    if answer["candidates"][0].get("cap"):
        return "Accept more error, use fewer cells, or try higher caps if you chose them."
    if question.measure == WORST:
        return "Accept more error, or use fewer cells."
    if question.is_share:
        return f"No number of records up to {MAX_SCALE:.0e} reaches that share."
    return (
        "Accept more error, or use fewer cells. More records help only with an error given as a "
        "share, such as 1%."
    )
