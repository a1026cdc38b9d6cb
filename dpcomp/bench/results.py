"""From batches of scores to the rows that every way in reports."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from dpcomp.algorithms.base import Guarantee
from dpcomp.algorithms.noise import Floats
from dpcomp.bench.setting import NOT_FINITE, all_finite
from dpcomp.bench.statistics import Units, competitive_set, margin
from dpcomp.bench.task import Figures, Scores, Task

Row = dict[str, Any]


class Claims(Protocol):
    """What ranking needs of an algorithm. A stored result has it without the algorithm."""

    @property
    def guarantee(self) -> Guarantee: ...

    @property
    def public(self) -> Sequence[str]: ...


@dataclass
class Measured:
    """What is known so far of one setting. `label` names the algorithm as the user did."""

    label: str
    algorithm: Claims
    epsilon: float
    batches: dict[int, Scores] = field(default_factory=dict)
    versions: set[str] = field(default_factory=set)
    failure: str | None = None


def summarise(task: Task, settings: Sequence[Measured], *, resampled: bool) -> list[Row]:
    """One row for each setting that has trials or has failed, with the competitive ones marked."""
    settings = [_without_invalid_batches(setting) for setting in settings]
    failures = {each.label: each.failure for each in settings if each.failure}
    rows = []
    contests: dict[float, list[tuple[Row, Units]]] = defaultdict(list)
    for setting in settings:
        if not setting.batches and not setting.failure:
            continue
        units = _units(setting, task.ranked_by, resampled)
        row = _row(task, setting, units, _unranked(task, setting, failures.get(setting.label)))
        rows.append(row)
        if not row["unranked"]:
            contests[setting.epsilon].append((row, units))
    for contest in contests.values():
        best = min((row for row, _ in contest), key=lambda row: row[f"{task.ranked_by}_mean"])
        entries = {row["algorithm"]: units for row, units in contest}
        winners = competitive_set(entries, best["algorithm"], paired=resampled)
        for row, _ in contest:
            row["competitive"] = row["algorithm"] in winners
    return rows


def _without_invalid_batches(setting: Measured) -> Measured:
    """NaN compares as neither better nor worse, so it could pass for the best score."""
    valid = {sample: scores for sample, scores in setting.batches.items() if all_finite(scores)}
    if len(valid) == len(setting.batches):
        return setting
    return replace(setting, batches=valid, failure=setting.failure or NOT_FINITE)


def _unranked(task: Task, setting: Measured, failure: str | None) -> str | None:
    if failure:
        return f"it failed: {failure}"
    if setting.algorithm.guarantee is not task.guarantee:
        return f"it does not give {task.guarantee.value}"
    return None


def _units(setting: Measured, score: str, resampled: bool) -> Units:
    batches = sorted(setting.batches.items())
    if resampled:
        return {sample: float(scores[score].mean()) for sample, scores in batches}
    return dict(enumerate(value for _, scores in batches for value in scores[score].tolist()))


def _row(task: Task, setting: Measured, units: Units, unranked: str | None) -> Row:
    batches = [scores for _, scores in sorted(setting.batches.items())]
    # A setting that failed outright has no scores, and its figures are undefined.
    scores: dict[str, Floats] = defaultdict(lambda: np.empty(0))
    for name in batches[0] if batches else ():
        scores[name] = np.concatenate([batch[name] for batch in batches])
    return {
        "algorithm": setting.label,
        "epsilon": setting.epsilon,
        "trials": len(scores[task.ranked_by]),
        **_spread(task.ranked_by, scores, units),
        **task.problem_type.summarise(scores),
        "competitive": False,
        "cpu_seconds": float(scores["cpu_seconds"].sum()),
        "public": ", ".join(setting.algorithm.public) or None,
        "unranked": unranked,
        "versions": "; ".join(sorted(setting.versions)) or None,
    }


def _spread(score: str, scores: Scores, units: Units) -> Figures:
    values = scores[score]
    return {
        f"{score}_mean": mean_or_none(values),
        f"{score}_sd": float(values.std(ddof=1)) if len(values) > 1 else None,
        f"{score}_p95": float(np.quantile(values, 0.95)) if len(values) else None,
        f"{score}_margin": margin(units),
    }


def mean_or_none(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
