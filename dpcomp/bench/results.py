"""From batches of scores to the rows that every way in reports."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from dpcomp.bench.setting import NOT_FINITE, all_finite
from dpcomp.bench.standing import (
    WORSE,
    Gap,
    Mean,
    as_error,
    standings,
)
from dpcomp.bench.statistics import (
    Units,
    competitive_set,
    margin,
    p_value,
    pareto_set,
    standard_error,
)
from dpcomp.bench.task import Conditions, Scores, Task
from dpcomp.privacy.guarantees import Guarantee, Rho
from dpcomp.privacy.noise import Floats
from dpcomp.privacy.targets import PURE, Target, epsilon_for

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

    def contest_in(self, task: Task) -> Hashable:
        """Settings that agree in this compete with each other."""
        return tuple(pair for pair in self.venue if pair[0] not in task.choices), self.epsilon


def summarise(
    task: Task,
    settings: Sequence[Measured],
    samples: int | None,
    headings: Mapping[str, str] | None = None,
    target: Target = PURE,
) -> list[Row]:
    """One row for each setting that has trials or has failed, with the competitive ones marked.

    `samples` is the problem's, and the last two are the plan's.
    """
    settings = [_without_invalid_batches(setting) for setting in settings]
    failures = {(each.label, each.venue): each.failure for each in settings if each.failure}
    rows = []
    contests: dict[Hashable, list[tuple[Row, Units]]] = defaultdict(list)
    for setting in settings:
        if not setting.batches and not setting.failure:
            continue
        observed = task.problem_type.observations(scores := _pooled(setting))
        units = _by_unit(setting, task.ranked_by, observed.tolist(), samples)
        unranked = _unranked(task, setting, target, failures.get((setting.label, setting.venue)))
        row = _row(task, setting, scores, units, unranked) | _privacy(task, setting, target)
        row |= {"standing": None, "observations": len(units)}
        row |= {name: row.get(name, unset) for name, unset in task.choices.items()}
        if headings:
            row = {headings.get(key, key): value for key, value in row.items()}
        rows.append(row)
        if not unranked:
            contests[setting.contest_in(task)].append((row, units))
    for contest in contests.values():
        _judge(task, contest, paired=samples != 1)
        if not task.traded_against:
            _place(task, contest, is_on_folds=samples not in (None, 1))
    # A figure that only some settings have is undefined in the others.
    keys = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return [keys | row for row in rows]


def _judge(task: Task, contest: Sequence[tuple[Row, Units]], *, paired: bool) -> None:
    sign = -1 if task.higher_is_better else 1
    rows = dict(enumerate(row for row, _ in contest))
    entries = dict(enumerate(units for _, units in contest))
    losses = {place: sign * row[f"{task.ranked_by}_mean"] for place, row in rows.items()}
    if other := task.traded_against:
        costs = {place: row[other] for place, row in rows.items() if row[other] is not None}
        winners = pareto_set({place: (losses[place], cost) for place, cost in costs.items()})
    else:
        winners = competitive_set(entries, min(losses, key=losses.__getitem__), paired=paired)
    by_label = {row["algorithm"]: units for row, units in contest}
    for place, (row, units) in enumerate(contest):
        row["competitive"] = place in winners
        # Two entries that differ from the best in different ways need not differ from each other.
        if task.rival_of and (rival := task.rival_of(row["algorithm"])) in by_label:
            row["rival_p_value"] = p_value(units, by_label[rival], paired=paired)


def _place(task: Task, contest: Sequence[tuple[Row, Units]], *, is_on_folds: bool) -> None:
    """Folds differ much, and one algorithm's forms may share their noise. Those go in pairs."""
    error_of = functools.partial(as_error, higher_is_better=task.higher_is_better)
    means = [
        Mean(error_of(row[f"{task.ranked_by}_mean"]), standard_error(units), len(units))
        for row, units in contest
    ]
    leader = min(range(len(means)), key=lambda place: means[place].error)
    gaps = {place: mean.less(means[leader]) for place, mean in enumerate(means) if place != leader}
    best, leaders = contest[leader]
    for place, (row, own) in enumerate(contest):
        is_paired = place != leader and (is_on_folds or row["algorithm"] == best["algorithm"])
        if is_paired and (shared := own.keys() & leaders.keys()):
            pairs = {unit: error_of(own[unit]) - error_of(leaders[unit]) for unit in shared}
            size = math.fsum(pairs.values()) / len(pairs)
            gaps[place] = Gap(size, standard_error(pairs), max(1, len(pairs) - 1))
    trials = {place: contest[place][0]["trials"] for place in gaps}
    for place, standing in standings(leader, means[leader].error, gaps, trials).items():
        contest[place][0]["standing"] = standing


def is_contender(row: Row) -> bool:
    """Whether it is ranked, and not shown to be worse than another."""
    return row["standing"] != WORSE if row["standing"] else bool(row["competitive"])


def _without_invalid_batches(setting: Measured) -> Measured:
    """NaN compares as neither better nor worse, so it could pass for the best score."""
    valid = {sample: scores for sample, scores in setting.batches.items() if all_finite(scores)}
    if len(valid) == len(setting.batches):
        return setting
    return replace(setting, batches=valid, failure=setting.failure or NOT_FINITE)


def _unranked(task: Task, setting: Measured, target: Target, failure: str | None) -> str | None:
    if failure:
        return _FAILED + failure
    if task.guarantee is Guarantee.NONE:
        return None
    own = task.problem_type.objection(setting.label)
    return own or target.objection(setting.algorithm.guarantee)


def _privacy(task: Task, setting: Measured, target: Target) -> Row:
    """The target, and what the algorithm was given to meet it. A ρ alone implies no ε."""
    guarantee, epsilon = setting.algorithm.guarantee, setting.epsilon
    allowance = epsilon and target.allowance(guarantee, epsilon)
    rho = target.level(epsilon) if epsilon and target.is_rho else None
    return {
        "epsilon": None if rho and guarantee is Guarantee.ZCDP else epsilon,
        "guarantee": guarantee.keyword,
        "privacy_delta": target.delta or target.as_met_by(guarantee).delta or None,
        "privacy_rho": allowance.rho if isinstance(allowance, Rho) else rho,
        "unit": epsilon and task.problem_type.unit(setting.conditions),
    }


def epsilon_of(row: Row) -> float:
    """Its level of privacy, as `Target` holds one, or 0 without a guarantee."""
    return float(row["epsilon"] or epsilon_for(row.get("privacy_rho") or 0))


def best_at_each_cap(task: Task, rows: Sequence[Row]) -> dict[float, dict[int, Row]]:
    """By level of privacy, the ranked row that is best at each cap."""
    found: dict[float, dict[int, Row]] = {}
    for row in best_first(task, [row for row in rows if not row["unranked"]], ["cap"]):
        found.setdefault(epsilon_of(row), {}).setdefault(row["cap"], row)
    return found


def best_choices(task: Task, rows: Iterable[Row], choice: str) -> list[Row]:
    """Of rows that differ in this choice alone, the best."""
    others = [name for name in task.choices if name != choice]
    rows, best = list(rows), dict[Hashable, Row]()
    for row in best_first(task, rows):
        best.setdefault((row["algorithm"], epsilon_of(row), *map(row.get, others)), row)
    kept = set(map(id, best.values()))
    return [row for row in rows if id(row) in kept]


def best_first(task: Task, rows: Sequence[Row], conditions: Iterable[str] = ()) -> list[Row]:
    """By epsilon and these conditions, and then by rank."""
    sign, places = -1 if task.higher_is_better else 1, [*conditions]

    def order(row: Row) -> list[Any]:
        score = sign * (row[f"{task.ranked_by}_mean"] or 0)
        return [epsilon_of(row), *(row[key] or 0 for key in places), bool(row["unranked"]), score]

    return sorted(rows, key=order)


def has_failed(row: Row) -> bool:
    return str(row["unranked"]).startswith(_FAILED)


def ranking_units(task: Task, setting: Measured, samples: int | None) -> Units:
    observed = task.problem_type.observations(_pooled(setting))
    return _by_unit(setting, task.ranked_by, observed.tolist(), samples)


def units_of(setting: Measured, score: str, samples: int | None) -> Units:
    return _by_unit(setting, score, _pooled(setting)[score].tolist(), samples)


def _by_unit(setting: Measured, score: str, values: list[float], samples: int | None) -> Units:
    if samples == 1:
        return dict(enumerate(values))
    by_sample: dict[int, list[float]] = defaultdict(list)
    following = iter(values)
    for sample, scores in sorted(setting.batches.items()):
        runs = itertools.islice(following, len(scores[score]))
        by_sample[sample % samples if samples else sample] += runs
    return {sample: math.fsum(values) / len(values) for sample, values in by_sample.items()}


def _pooled(setting: Measured) -> Scores:
    """A setting that failed outright has no scores, and its figures are undefined."""
    batches = [scores for _, scores in sorted(setting.batches.items())]
    scores: dict[str, Floats] = defaultdict(lambda: np.empty(0))
    for name in {name for batch in batches for name in batch}:
        scores[name] = np.concatenate([batch[name] for batch in batches if name in batch])
    return scores


def _row(task: Task, setting: Measured, scores: Scores, units: Units, unranked: str | None) -> Row:
    score, values = task.ranked_by, scores[task.ranked_by]
    return {
        "algorithm": setting.label,
        **task.problem_type.columns(setting.label),
        **dict(setting.venue),
        "epsilon": setting.epsilon,
        "trials": len(values),
        f"{score}_mean": mean_or_none(task.problem_type.observations(scores)),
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
