"""The adviser: the least epsilon for an acceptable error, or the best algorithms for an epsilon."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import RECORD_COUNT, Algorithm, Guarantee
from dpcomp.bench.advice.search import Search, Verdict
from dpcomp.bench.advice.trials import SHARE, Runner, trial_number
from dpcomp.bench.plan import Resolve
from dpcomp.bench.ranges.problem import MAX_SCALE, RangeProblem
from dpcomp.bench.setting import Setting, versions
from dpcomp.errors import InputError, NoResultError, blame
from dpcomp.jobs.advice_message import message_of
from dpcomp.jobs.options import GREATEST_EPSILON, LEAST_EPSILON, Options, parse_epsilons
from dpcomp.jobs.ranges import RangeJob, plan_ranges
from dpcomp.jobs.sources import Data
from dpcomp.jobs.typed import as_number, number
from dpcomp.jobs.workloads import Ranges

ADVISER_VERSION = 2
"""Raise it when a question would get another answer, so that the site asks it anew."""
SEARCHED = (1e-6, 10.0)
NOT_PRIVATE = "This advice was computed from the data, so it is not itself private."

_ERROR = re.compile(r"(?P<number>.*?)\s*(?P<unit>%|per ?cent|records?)?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ]\d{3})+")


@dataclass(frozen=True)
class Question:
    """It has a `max_error` or an `epsilon`."""

    max_error: float | None = None
    is_share: bool = False
    """Whether `max_error` is a share of the records, and not a number of them."""
    epsilon: float | None = None
    searched: Sequence[float] = SEARCHED
    public_count: bool = False

    @classmethod
    def parse(cls, max_error: Any, epsilon: Any, epsilons: Any, public_count: bool) -> "Question":
        max_error, epsilon, epsilons = (
            None if isinstance(given, str) and not given.strip() else given
            for given in (max_error, epsilon, epsilons)
        )
        if (max_error is None) == (epsilon is None):
            raise InputError(
                "Give either the error that you can accept, as in 50 or 1%, or the epsilon that "
                "you have.",
                "max_error",
            )
        if epsilon is not None:
            if epsilons is not None:
                raise InputError("With one epsilon, there is no range to search.", "epsilons")
            with blame("epsilon"):
                chosen = number("Epsilon", LEAST_EPSILON, GREATEST_EPSILON)(epsilon)
            return cls(epsilon=chosen, public_count=public_count)
        return cls(*_parse_error(max_error), None, _parse_range(epsilons), public_count)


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


def _parse_range(given: Any) -> tuple[float, float]:
    if given is None:
        return SEARCHED
    with blame("epsilons"):
        epsilons = parse_epsilons(given)
    return (epsilons[0] if len(epsilons) > 1 else min(SEARCHED[0], epsilons[0])), epsilons[-1]


@dataclass(frozen=True)
class AdviceJob:
    question: Question
    problem: RangeProblem
    algorithms: Mapping[str, Algorithm]
    trials: int
    seed: int
    notes: Sequence[str]


def plan_advice(
    data: Data,
    options: Options,
    question: Question,
    workload: str | Ranges | None = None,
    resolve: Resolve = registry.resolve,
) -> tuple[AdviceJob, RangeJob]:
    """With the run that the same options ask for, which holds the axes and the workload's name."""
    run = plan_ranges(data, options, workload, resolve)
    problem = run.plan.problem
    assert isinstance(problem, RangeProblem)
    if not problem.records:
        raise InputError("There are no records to advise on. Choose other data.")
    algorithms, notes = {}, run.binned.notes
    notes += [f"{label} is left out: {why}." for label, why in run.plan.declined.items()]
    for label, algorithm in run.plan.algorithms.items():
        if not question.public_count and _can_be_strict(label, algorithm):
            label = f"{label}:strict=true"
            algorithm = resolve(problem.task_name, label)
        if reason := _objection(algorithm, question):
            notes.append(f"{label} is left out: {reason}.")
        else:
            algorithms[label] = algorithm
    if not algorithms:
        raise InputError(
            f"None of these algorithms can be recommended. {notes[-1]} Choose others.", "algorithms"
        )
    if any(registry.is_path(label.partition(":")[0]) for label in algorithms):
        notes.append("Good accuracy never shows privacy. Test a program with dpcomp audit.")
    return AdviceJob(question, problem, algorithms, options.trials, options.seed, notes), run


def _can_be_strict(label: str, algorithm: Algorithm) -> bool:
    return "strict" in algorithm.parameters and "strict" not in registry.split_label(label)[1]


def _objection(algorithm: Algorithm, question: Question) -> str | None:
    if algorithm.guarantee is not Guarantee.PURE_DP:
        return f"it does not give {Guarantee.PURE_DP.value}"
    granted = {RECORD_COUNT} if question.public_count else set()
    if assumed := [fact for fact in algorithm.public if fact not in granted]:
        return f"it takes the {' and the '.join(assumed)} as public"
    return None


def advise(job: AdviceJob, runner: Runner) -> dict[str, Any]:
    """The answer, as `dpcomp recommend` prints it in JSON."""
    question, problem = job.question, job.problem
    search = Search(
        job.algorithms,
        lambda algorithm, epsilon, seed: Setting(problem, algorithm, epsilon, seed),
        job.seed,
        job.trials,
        runner,
    )
    target = question.max_error and question.max_error * (
        problem.records if question.is_share else 1
    )
    found = search.lowest(lambda _: target, *question.searched) if target else None
    verdicts = [found] if found else search.best_at(question.epsilon or question.searched[1])
    if not verdicts:
        reasons = "; ".join(f"{label}: {why}" for label, why in search.failures.items())
        raise NoResultError(f"Every algorithm failed ({reasons}). Choose others.", "algorithms")
    best = verdicts[0]
    is_met = not target or best.bound <= target
    needed = None if is_met or not question.is_share else _records_needed(job, search)
    failed = [f"{label} is left out: it failed: {why}." for label, why in search.failures.items()]
    candidates = [_figures(verdict) for verdict in verdicts]
    answer = (candidates[0] if is_met else dict.fromkeys(candidates[0])) | {
        "reachable": is_met,
        "max_error": target,
        "records": problem.records,
        "records_needed": needed,
    }
    return answer | {
        "message": message_of(answer | {"candidates": candidates}, asdict(question)),
        "candidates": candidates,
        "notes": [*job.notes, *failed, NOT_PRIVATE],
        "versions": versions(),
    }


def _figures(verdict: Verdict) -> dict[str, Any]:
    at_percentile = int(np.argsort(verdict.errors)[int(SHARE * len(verdict.errors))])
    return {
        "algorithm": verdict.label,
        "epsilon": verdict.level,
        "rmse_p95": verdict.p95,
        "rmse_p95_bound": verdict.bound,
        "rmse_mean": float(verdict.errors.mean()),
        "trials": len(verdict.errors),
        "public": ", ".join(verdict.setting.algorithm.public) or None,
        "seed": verdict.setting.seed,
        "p95_trial": trial_number(verdict.setting, at_percentile) + 1,
        "worst_query_mean": float(verdict.worst_errors.mean()),
        "worst_query_p95": verdict.worst_p95,
    }


def _records_needed(job: AdviceJob, earlier: Search) -> int | None:
    """Of the same shape, at the greatest epsilon searched."""
    share, epsilon, records = job.question.max_error, job.question.searched[1], job.problem.records
    assert share

    def pose(algorithm: Algorithm, scale: float, seed: int) -> Setting:
        return Setting(replace(job.problem, scale=math.ceil(scale)), algorithm, epsilon, seed)

    if records >= MAX_SCALE:
        return None
    found = replace(earlier, pose=pose).lowest(lambda scale: share * scale, records + 1, MAX_SCALE)
    return math.ceil(found.level) if found else None
