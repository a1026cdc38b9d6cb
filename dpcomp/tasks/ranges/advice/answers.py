"""The adviser: the least epsilon for an acceptable error, or the best algorithms for an epsilon."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.ranges.common.post import NONNEGATIVE, RAW, WHOLE
from dpcomp.algorithms.ranges.common.workloads import MAX_QUERIES
from dpcomp.bench.advice.search import RISK, Candidate, Search, Verdict
from dpcomp.bench.advice.trials import SHARE, Runner, trial_number, upper_bound
from dpcomp.bench.setting import Setting, versions
from dpcomp.bench.task import Conditions
from dpcomp.errors import InputError, NoResultError
from dpcomp.planning.advisers import NOT_PRIVATE, Adviser, admitted, program_notes
from dpcomp.planning.common_options import EPSILONS, TRIALS
from dpcomp.planning.planner import plan_run
from dpcomp.planning.runs import RunContext
from dpcomp.planning.table_options import strict_label
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.targets import Target
from dpcomp.releasing.listed import LISTED
from dpcomp.tasks.ranges import TASK
from dpcomp.tasks.ranges.advice.caps import CapLadder
from dpcomp.tasks.ranges.advice.message import message_of
from dpcomp.tasks.ranges.advice.question import AdviceOptions, Question, question_of
from dpcomp.tasks.ranges.plan import RangeRun
from dpcomp.tasks.ranges.problem import MAX_SCALE, RMS, WORST, RangeProblem

ADVISER_VERSION = 3
"""Raise it when a question would get another answer, so that the site asks it anew."""


@dataclass(frozen=True)
class Consultation:
    question: Question
    problem: RangeProblem
    algorithms: Mapping[str, Algorithm]
    trials: int
    seed: int
    notes: Sequence[str]
    caps: Sequence[int] = ()
    """Those that the user chose."""
    post: Sequence[str] = (RAW,)

    @property
    def target(self) -> float | None:
        """The acceptable error, in the unit of the question's measure."""
        error = self.question.max_error
        return error and error * (self.problem.records if self.question.is_share else 1)

    def setting(self, candidate: Candidate, epsilon: float, seed: int) -> Setting:
        problem, above = self.problem, self.question.above
        problem = problem if above is None else replace(problem, relative_above=float(above))
        target = Target(self.question.delta)
        return Setting(problem, candidate.algorithm, epsilon, seed, candidate.choices, target)


def plan_advice(options: AdviceOptions, context: RunContext) -> tuple[Consultation, RangeRun]:
    """With the run that the same options ask for, which holds the axes and the workload's name."""
    question, resolve = question_of(options), context.resolve
    if options.for_release:
        listed = admitted(TASK.name, LISTED[TASK.name], options.privacy_target)
        options = options.changed(
            algorithms=options.algorithms or listed, post=options.post or (WHOLE,)
        )
    # Advice on named algorithms is about those very ones.
    post = options.post or ((RAW,) if options.algorithms else _usual_post(question))
    options = options.changed(post=post, epsilons=EPSILONS, trials=options.trials or TRIALS)
    run = plan_run(TASK, options, context)
    assert isinstance(run, RangeRun)
    problem = run.plan.problem
    assert isinstance(problem, RangeProblem)
    if not problem.records:
        raise InputError("There are no records to advise on. Choose other data.")
    if question.above is not None:
        _check_large_counts(problem, question.above)
    algorithms, notes = {}, [*run.cautions, *run.binned.notes, *run.advice]
    notes += [f"{label} is left out: {why}." for label, why in run.plan.declined.items()]
    for label in run.plan.algorithms:
        if not question.public_count:
            label = strict_label(problem.task_name, label, resolve)
        if reason := _objection(algorithm := resolve(problem.task_name, label), question):
            notes.append(f"{label} is left out: {reason}.")
        else:
            algorithms[label] = algorithm
    if not algorithms:
        raise InputError(
            f"None of these algorithms can be recommended. {notes[-1]} Choose others.", "algorithms"
        )
    notes += program_notes(algorithms)
    trials, caps = run.plan.trials, options.caps or ()
    return Consultation(question, problem, algorithms, trials, options.seed, notes, caps, post), run


def _usual_post(question: Question) -> tuple[str, ...]:
    """Evening out negative counts lowers the average error, and can raise the worst."""
    return (NONNEGATIVE,) if question.measure == RMS else (RAW, NONNEGATIVE)


def _check_large_counts(problem: RangeProblem, above: int) -> None:
    if len(problem.workload) > MAX_QUERIES:
        raise InputError(
            f"Each count's own share can be checked for up to {MAX_QUERIES:,} queries. Choose "
            "another workload, or fewer cells.",
            "workload",
        )
    if (largest := problem.workload.answer(problem.truth(problem.sample(0, 0))).max()) <= above:
        raise InputError(f"No count is above {above:,}: the largest is {largest:,.0f}.", "above")


def _objection(algorithm: Algorithm, question: Question) -> str | None:
    granted = Neighbours.RECORD_MOVED.public if question.public_count else ()
    if assumed := [fact for fact in algorithm.public if fact not in granted]:
        return f"it takes the {' and the '.join(assumed)} as public"
    return Target(question.delta).objection(algorithm.guarantee)


def advise(consultation: Consultation, runner: Runner) -> dict[str, Any]:
    """The answer, as `dpcomp recommend` prints it in JSON."""
    question, problem, target = consultation.question, consultation.problem, consultation.target
    searches = _searches(consultation, runner)
    found = [x.lowest(lambda _: target, *question.searched) for x in searches] if target else []
    verdicts = sorted(filter(None, found), key=lambda verdict: verdict.level)
    if not verdicts:
        if target and problem.people:
            searches = _searches(consultation, runner, is_out_of_reach=True)
        ranked = (each.best_at(question.epsilon or question.searched[1]) for each in searches)
        verdicts = sorted(itertools.chain(*ranked), key=lambda verdict: verdict.p95)
    failures = {name: why for each in searches for name, why in each.failures.items()}
    if not verdicts:
        reasons = "; ".join(f"{name}: {why}" for name, why in failures.items())
        raise NoResultError(f"Every algorithm failed ({reasons}). Choose others.", "algorithms")
    is_met = not target or verdicts[0].bound <= target
    can_grow = question.is_share and not problem.people
    needed = _records_needed(consultation, searches) if can_grow and not is_met else None
    failed = [f"{name} is left out: it failed: {why}." for name, why in failures.items()]
    candidates = [_figures(verdict, question) for verdict in verdicts]
    answer = (candidates[0] if is_met else dict.fromkeys(candidates[0])) | {
        "reachable": is_met,
        "max_error": target,
        "records": problem.records,
        "records_needed": needed,
        "measure": question.measure,
        "gaussian_helps": candidates[0]["guarantee"] != "pure" if len(searches) > 1 else None,
    }
    return answer | {
        "message": message_of(answer | {"candidates": candidates}, question),
        "candidates": candidates,
        "notes": [*consultation.notes, *failed, NOT_PRIVATE],
        "versions": versions(),
    }


def _searches(
    asked: Consultation, runner: Runner, *, is_out_of_reach: bool = False
) -> list[Search]:
    """One among the pure algorithms and one among the others, so that the two can be compared."""
    cappings = [{"cap": cap} for cap in _caps(asked, runner, is_out_of_reach)] or [{}]
    methods = [{} if method == RAW else {"post": method} for method in asked.post]
    choices: list[Conditions] = [{**cap, **post} for cap in cappings for post in methods]
    families: dict[bool, dict[str, Candidate]] = {}
    for (label, algorithm), chosen in itertools.product(asked.algorithms.items(), choices):
        candidate = Candidate(label, algorithm, chosen)
        families.setdefault(algorithm.guarantee.is_relaxed, {})[str(candidate)] = candidate
    measure, risk = asked.question.measure, RISK / len(families)
    return [
        Search(family, asked.setting, asked.seed, asked.trials, runner, measure, risk)
        for family in families.values()
    ]


def _caps(asked: Consultation, runner: Runner, is_out_of_reach: bool) -> Sequence[int]:
    question, problem = asked.question, asked.problem
    if asked.caps or not problem.people:
        return asked.caps
    ladder = CapLadder(replace(problem, relative_above=question.above), question.measure)
    if asked.target and not is_out_of_reach:
        return ladder.for_error(asked.target)
    # At a cap of K, the noise is that of protecting rows at ε / K. A middling K stands for all.
    epsilon, cap = question.epsilon or question.searched[1], problem.people.most_rows**0.5
    pilots = _searches(replace(asked, problem=replace(problem, people=None)), runner)
    errors = [error for each in pilots for error in each.heats(epsilon / cap).values()]
    return ladder.for_noise(min(errors, default=0) / cap)


def _figures(verdict: Verdict, question: Question) -> dict[str, Any]:
    at_percentile = int(np.argsort(verdict.errors)[int(SHARE * len(verdict.errors))])
    setting, rms, worst = verdict.setting, verdict.scores[RMS], verdict.scores[WORST]
    return {
        "algorithm": verdict.label,
        "epsilon": verdict.level,
        "rmse_p95": float(np.quantile(rms, SHARE)),
        "rmse_p95_bound": upper_bound(rms, verdict.risk),
        "rmse_mean": float(rms.mean()),
        "trials": len(rms),
        "public": ", ".join(setting.algorithm.public) or None,
        "seed": setting.seed,
        "p95_trial": trial_number(setting, at_percentile) + 1,
        "worst_query_mean": float(worst.mean()),
        "worst_query_p95": float(np.quantile(worst, SHARE)),
        "error_p95": verdict.p95,
        "error_p95_bound": verdict.bound,
        "guarantee": setting.algorithm.guarantee.keyword,
        "privacy_delta": question.delta or None,
        "privacy_rho": getattr(setting.allowance, "rho", None),
        "unit": setting.problem.unit(setting.conditions),
        **TASK.choices,
        **setting.conditions,
    }


def _records_needed(consultation: Consultation, earlier: Sequence[Search]) -> int | None:
    """Of the same shape, at the greatest epsilon searched."""
    question, records = consultation.question, consultation.problem.records
    share = question.max_error
    assert share

    def pose(candidate: Candidate, scale: float, seed: int) -> Setting:
        grown = replace(consultation.problem, scale=math.ceil(scale))
        return replace(consultation, problem=grown).setting(candidate, question.searched[1], seed)

    if records >= MAX_SCALE:
        return None
    searches = (replace(each, pose=pose) for each in earlier)
    found = (each.lowest(lambda scale: share * scale, records + 1, MAX_SCALE) for each in searches)
    return min((math.ceil(verdict.level) for verdict in found if verdict), default=None)


_HEADINGS = {
    "rmse_mean": "RMS error",
    "rmse_p95": "its 95th pct",
    "rmse_p95_bound": "bound on that",
    "worst_query_p95": "worst query's 95th pct",
}
ADVISER = Adviser(AdviceOptions, plan_advice, advise, _HEADINGS)
