"""From batches of scores to the rows that every way in reports."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from dpcomp.bench.setting import NOT_FINITE, all_finite
from dpcomp.bench.statistics import Units, competitive_set, margin, p_value, pareto_set
from dpcomp.bench.task import Conditions, Scores, Task
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats

Row = dict[str, Any]

_FAILED = "it failed: "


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
    epsilon: float | None
    conditions: Conditions = field(default_factory=dict)
    batches: dict[int, Scores] = field(default_factory=dict)
    versions: set[str] = field(default_factory=set)
    failure: str | None = None

    @property
    def venue(self) -> tuple[tuple[str, int | str], ...]:
        """The conditions, in an order that no database changes."""
        return tuple(sorted(self.conditions.items()))


def summarise(
    task: Task,
    settings: Sequence[Measured],
    samples: int | None,
    headings: Mapping[str, str] | None = None,
) -> list[Row]:
    """One row for each setting that has trials or has failed, with the competitive ones marked.

    `samples` and `headings` are the problem's and the plan's.
    """
    settings = [_without_invalid_batches(setting) for setting in settings]
    failures = {(each.label, each.venue): each.failure for each in settings if each.failure}
    rows = []
    contests: dict[Hashable, list[tuple[Row, Units]]] = defaultdict(list)
    for setting in settings:
        if not setting.batches and not setting.failure:
            continue
        units = units_of(setting, task.ranked_by, samples)
        unranked = _unranked(task, setting, failures.get((setting.label, setting.venue)))
        row = _row(task, setting, units, unranked)
        if headings:
            row = {headings.get(key, key): value for key, value in row.items()}
        rows.append(row)
        if not unranked:
            contests[setting.venue, setting.epsilon].append((row, units))
    for contest in contests.values():
        _judge(task, contest, paired=samples != 1)
    # A figure that only some settings have is undefined in the others.
    keys = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return [keys | row for row in rows]


def _judge(task: Task, contest: Sequence[tuple[Row, Units]], *, paired: bool) -> None:
    sign = -1 if task.higher_is_better else 1
    losses = {row["algorithm"]: sign * row[f"{task.ranked_by}_mean"] for row, _ in contest}
    entries = {row["algorithm"]: units for row, units in contest}
    if other := task.traded_against:
        known = {row["algorithm"]: row[other] for row, _ in contest if row[other] is not None}
        winners = pareto_set({label: (losses[label], cost) for label, cost in known.items()})
    else:
        winners = competitive_set(entries, min(losses, key=losses.__getitem__), paired=paired)
    for row, units in contest:
        row["competitive"] = row["algorithm"] in winners
        # Two entries that differ from the best in different ways need not differ from each other.
        if task.rival_of and (rival := task.rival_of(row["algorithm"])) in entries:
            row["rival_p_value"] = p_value(units, entries[rival], paired=paired)


def _without_invalid_batches(setting: Measured) -> Measured:
    """NaN compares as neither better nor worse, so it could pass for the best score."""
    valid = {sample: scores for sample, scores in setting.batches.items() if all_finite(scores)}
    if len(valid) == len(setting.batches):
        return setting
    return replace(setting, batches=valid, failure=setting.failure or NOT_FINITE)


def _unranked(task: Task, setting: Measured, failure: str | None) -> str | None:
    if failure:
        return _FAILED + failure
    if task.guarantee not in (Guarantee.NONE, setting.algorithm.guarantee):
        return f"it does not give {task.guarantee.value}"
    return None


def best_first(task: Task, rows: Sequence[Row], conditions: Iterable[str] = ()) -> list[Row]:
    """By epsilon and these conditions, and then by rank."""
    sign, places = -1 if task.higher_is_better else 1, ["epsilon", *conditions]

    def order(row: Row) -> list[Any]:
        score = sign * (row[f"{task.ranked_by}_mean"] or 0)
        return [*(row[key] or 0 for key in places), bool(row["unranked"]), score]

    return sorted(rows, key=order)


def has_failed(row: Row) -> bool:
    return str(row["unranked"]).startswith(_FAILED)


def units_of(setting: Measured, score: str, samples: int | None) -> Units:
    batches = sorted(setting.batches.items())
    if samples == 1:
        return dict(enumerate(value for _, scores in batches for value in scores[score].tolist()))
    by_sample: dict[int, list[float]] = defaultdict(list)
    for sample, scores in batches:
        by_sample[sample % samples if samples else sample] += scores[score].tolist()
    return {sample: math.fsum(values) / len(values) for sample, values in by_sample.items()}


def _row(task: Task, setting: Measured, units: Units, unranked: str | None) -> Row:
    batches = [scores for _, scores in sorted(setting.batches.items())]
    # A setting that failed outright has no scores, and its figures are undefined.
    scores: dict[str, Floats] = defaultdict(lambda: np.empty(0))
    for name in {name for batch in batches for name in batch}:
        scores[name] = np.concatenate([batch[name] for batch in batches if name in batch])
    score, values = task.ranked_by, scores[task.ranked_by]
    return {
        "algorithm": setting.label,
        **task.problem_type.columns(setting.label),
        **dict(setting.venue),
        "epsilon": setting.epsilon,
        "trials": len(values),
        f"{score}_mean": mean_or_none(values),
        f"{score}_sd": float(values.std(ddof=1)) if len(values) > 1 else None,
        f"{score}_p95": float(np.quantile(values, 0.95)) if len(values) else None,
        f"{score}_margin": margin(units),
        **task.problem_type.summarise(scores),
        "competitive": False,
        "cpu_seconds": float(scores["cpu_seconds"].sum()),
        "public": ", ".join(setting.algorithm.public) or None,
        "unranked": unranked,
        "versions": "; ".join(sorted(setting.versions)) or None,
        **({"rival_p_value": None} if task.rival_of else {}),
    }


def varied_within(rows: Sequence[Row], by: str, keys: Sequence[str]) -> list[str]:
    """The keys in which rows differ although they agree in `by`."""
    kinds = len({row.get(by) for row in rows})
    return [key for key in keys if len({(row.get(by), row.get(key)) for row in rows}) > kinds]


def mean_or_none(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
