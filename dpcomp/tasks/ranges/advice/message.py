"""The adviser's answer in words. It is made from the figures, so stored advice reads alike."""

import math
from collections.abc import Mapping
from typing import Any

from dpcomp.export import figure_text
from dpcomp.tasks.ranges.problem import MAX_SCALE


def message_of(answer: Mapping[str, Any], question: Mapping[str, Any]) -> str:
    best, target = answer["candidates"][0], answer["max_error"]
    algorithm, epsilon = best["algorithm"], best["epsilon"]
    errors = (
        "in 95% of releases, the root mean square (RMS) error over the queries is at most "
        f"{figure_text(best['rmse_p95'])} records. {worst_query_sentence(best)}"
    )
    if not target:
        return f"At ε = {epsilon:g}, use {algorithm}: {errors}"
    if answer["reachable"]:
        floor = " This ε is the smallest searched." if epsilon <= question["searched"][0] else ""
        return f"Use {algorithm} at ε = {epsilon:g}: {errors}{floor}"
    return (
        f"No algorithm is confirmed to keep the RMS error within {figure_text(target)} records at "
        f"any ε up to {epsilon:g}. There, {algorithm} comes closest: {errors} "
        f"{_remedy(answer, question)}"
    )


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


def _remedy(answer: Mapping[str, Any], question: Mapping[str, Any]) -> str:
    if needed := answer["records_needed"]:
        return (
            f"With {needed:,} records of this shape, which is {needed - answer['records']:,} "
            "more, that share is reached."
        )
    if question["is_share"]:
        return f"No number of records up to {MAX_SCALE:.0e} reaches that share."
    return (
        "Accept more error, or use fewer cells. More records help only with an error given as a "
        "share, such as 1%."
    )
