"""The adviser: the least epsilon for an acceptable error, or the best algorithms for an epsilon."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.setting import Setting, versions
from dpcomp.errors import InputError, NoResultError
from dpcomp.planning.common_options import EPSILONS, TRIALS
from dpcomp.planning.runs import RunContext
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.tasks.ranges.advice.message import message_of
from dpcomp.tasks.ranges.advice.question import AdviceOptions, Question, question_of
from dpcomp.tasks.ranges.advice.search import Search, Verdict
from dpcomp.tasks.ranges.advice.trials import SHARE, Runner, trial_number
from dpcomp.tasks.ranges.plan import RangeRun, plan_ranges
from dpcomp.tasks.ranges.problem import MAX_SCALE, RangeProblem

ADVISER_VERSION = 2
"""Raise it when a question would get another answer, so that the site asks it anew."""
NOT_PRIVATE = "This advice was computed from the data, so it is not itself private."


@dataclass(frozen=True)
class Consultation:
    question: Question
    problem: RangeProblem
    algorithms: Mapping[str, Algorithm]
    trials: int
    seed: int
    notes: Sequence[str]


def plan_advice(options: AdviceOptions, context: RunContext) -> tuple[Consultation, RangeRun]:
    """With the run that the same options ask for, which holds the axes and the workload's name."""
    question, resolve = question_of(options), context.resolve
    options = options.changed(epsilons=EPSILONS, trials=options.trials or TRIALS)
    run = plan_ranges(options, context)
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
    return Consultation(question, problem, algorithms, run.plan.trials, options.seed, notes), run


def _can_be_strict(label: str, algorithm: Algorithm) -> bool:
    return "strict" in algorithm.parameters and "strict" not in registry.split_label(label)[1]


def _objection(algorithm: Algorithm, question: Question) -> str | None:
    if algorithm.guarantee is not Guarantee.PURE_DP:
        return f"it does not give {Guarantee.PURE_DP.value}"
    granted = Neighbours.RECORD_MOVED.public if question.public_count else ()
    if assumed := [fact for fact in algorithm.public if fact not in granted]:
        return f"it takes the {' and the '.join(assumed)} as public"
    return None


def advise(consultation: Consultation, runner: Runner) -> dict[str, Any]:
    """The answer, as `dpcomp recommend` prints it in JSON."""
    question, problem = consultation.question, consultation.problem
    search = Search(
        consultation.algorithms,
        lambda algorithm, epsilon, seed: Setting(problem, algorithm, epsilon, seed),
        consultation.seed,
        consultation.trials,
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
    needed = None if is_met or not question.is_share else _records_needed(consultation, search)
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
        "notes": [*consultation.notes, *failed, NOT_PRIVATE],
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


def _records_needed(consultation: Consultation, earlier: Search) -> int | None:
    """Of the same shape, at the greatest epsilon searched."""
    share, epsilon, records = (
        consultation.question.max_error,
        consultation.question.searched[1],
        consultation.problem.records,
    )
    assert share

    def pose(algorithm: Algorithm, scale: float, seed: int) -> Setting:
        return Setting(
            replace(consultation.problem, scale=math.ceil(scale)), algorithm, epsilon, seed
        )

    if records >= MAX_SCALE:
        return None
    found = replace(earlier, pose=pose).lowest(lambda scale: share * scale, records + 1, MAX_SCALE)
    return math.ceil(found.level) if found else None
