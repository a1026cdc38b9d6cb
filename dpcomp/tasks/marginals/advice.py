"""The adviser for whole tables. A trial's error is a mean over many cells, so few trials do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.advice.search import Candidate, Pace, Search, Verdict
from dpcomp.bench.advice.trials import Runner, normal_bound
from dpcomp.bench.options import option
from dpcomp.bench.setting import Setting, versions
from dpcomp.errors import InputError, NoResultError
from dpcomp.export import figure_text
from dpcomp.planning import advisers
from dpcomp.planning.advice_words import choice_words, level_words, unit_sentence
from dpcomp.planning.advisers import NOT_PRIVATE, Adviser, Answer
from dpcomp.planning.runs import RunContext
from dpcomp.privacy.targets import Target
from dpcomp.releasing.listed import LISTED
from dpcomp.spelling import as_number
from dpcomp.tasks.marginals.options import EPSILONS, TableOptions
from dpcomp.tasks.marginals.plan import MarginalRun, plan_marginals
from dpcomp.tasks.marginals.problem import L1, WORST_CELL, WORST_TABLE, MarginalProblem

ADVISER_VERSION = 1
"""Raise it when a question would get another answer, so that the site asks it anew."""
SEARCHED = (0.01, 10.0)
PACE = Pace(heat_trials=2, least_confirming=10, bound=normal_bound, spread=0.15, stride=2.5)
_USUAL_CAPS = slice(-4, None)


def _parse_share(given: Any) -> float:
    text = str(given).strip()
    if not 0 < (share := as_number(text.removesuffix("%")) / (100 if "%" in text else 1)) < 1:
        raise InputError(f"Give an error for each record below 1, as in 0.05 or 5%, not “{given}”.")
    return share


class AdviceOptions(TableOptions):
    max_error: float | None = option(
        None,
        "The sum of a table's errors as a share of the records, as in 5%: a mean over the tables.",
        label="I can accept an error of",
        parse=_parse_share,
        is_essential=True,
    )
    epsilon: float | None = advisers.epsilon_option()
    for_release: bool = advisers.for_release_option()
    epsilons: tuple[float, ...] | None = advisers.searched_option(SEARCHED)  # type: ignore[assignment]
    trials: int | None = advisers.confirming_option(PACE.least_confirming)  # type: ignore[assignment]


@dataclass(frozen=True)
class Consultation:
    problem: MarginalProblem
    algorithms: Mapping[str, Algorithm]
    max_error: float | None
    searched: Sequence[float]
    """Without a `max_error`, both ends are the epsilon that was given."""
    delta: float
    caps: Sequence[int]
    trials: int
    seed: int
    notes: Sequence[str]

    def setting(self, candidate: Candidate, epsilon: float, seed: int) -> Setting:
        target = Target(self.delta)
        return Setting(self.problem, candidate.algorithm, epsilon, seed, candidate.choices, target)


def plan_advice(options: AdviceOptions, context: RunContext) -> tuple[Consultation, MarginalRun]:
    if (options.max_error is None) == (options.epsilon is None):
        raise InputError(
            "Give either the error that you can accept, as in 5%, or the epsilon that you have.",
            "max_error",
        )
    searched = advisers.searched_ends(options, SEARCHED)
    trials = max(options.trials or 0, PACE.least_confirming)
    if options.for_release and not options.algorithms:
        task = MarginalProblem.task_name
        listed = advisers.admitted(task, LISTED[task], options.privacy_target)
        options = options.changed(algorithms=listed)
    run = plan_marginals(options.changed(epsilons=EPSILONS, trials=trials), context)
    target, problem = options.privacy_target, run.problem
    notes = [*run.cautions, *run.remarks]
    notes += [f"{label} is left out: {why}." for label, why in run.plan.declined.items()]
    algorithms = {}
    for label, algorithm in run.plan.algorithms.items():
        if objection := target.objection(algorithm.guarantee):
            notes.append(f"{label} is left out: {objection}.")
        else:
            algorithms[label] = algorithm
    if not algorithms:
        raise InputError(f"None of these can be recommended. {notes[-1]}", "algorithms")
    notes += advisers.program_notes(algorithms)
    caps = options.caps or (problem.people.usual_caps()[_USUAL_CAPS] if problem.people else ())
    ends = (options.epsilon,) * 2 if options.epsilon else searched
    asked = options.max_error, ends, target.delta, caps, trials, options.seed, notes
    return Consultation(problem, algorithms, *asked), replace(
        run, options=run.options.changed(epsilons=options.epsilons, trials=options.trials)
    )


def advise(asked: Consultation, runner: Runner) -> Answer:
    candidates = [
        Candidate(label, algorithm, chosen)
        for label, algorithm in asked.algorithms.items()
        for chosen in [{"cap": cap} for cap in asked.caps] or [{}]
    ]
    named = {str(candidate): candidate for candidate in candidates}
    search = Search(named, asked.setting, asked.seed, asked.trials, runner, L1, pace=PACE)
    accepted, (low, high) = asked.max_error, asked.searched
    found = search.lowest(lambda _: accepted, low, high) if accepted else None
    if not (verdicts := [found] if found else search.best_at(high)):
        reasons = "; ".join(f"{name}: {why}" for name, why in search.failures.items())
        raise NoResultError(f"Every algorithm failed ({reasons}). Choose others.", "algorithms")
    figures = [_figures(verdict, asked) for verdict in verdicts]
    is_met = not accepted or verdicts[0].bound <= accepted
    failed = [f"{name} is left out: it failed: {why}." for name, why in search.failures.items()]
    return (figures[0] if is_met else dict.fromkeys(figures[0])) | {
        "reachable": is_met,
        "max_error": accepted,
        "records": len(asked.problem.table),
        "message": _message(figures[0], accepted, is_met),
        "candidates": figures,
        "notes": [*asked.notes, *failed, NOT_PRIVATE],
        "versions": versions(),
    }


def _figures(verdict: Verdict, asked: Consultation) -> dict[str, Any]:
    setting = verdict.setting
    return {
        "algorithm": verdict.label,
        "epsilon": verdict.level,
        "l1_mean": float(verdict.errors.mean()),
        "l1_p95_bound": verdict.bound,
        "worst_l1_mean": float(verdict.scores[WORST_TABLE].mean()),
        "worst_cell_mean": float(verdict.scores[WORST_CELL].mean()),
        "trials": len(verdict.errors),
        "public": None,
        "guarantee": setting.algorithm.guarantee.keyword,
        "privacy_delta": asked.delta or None,
        "privacy_rho": getattr(setting.allowance, "rho", None),
        "unit": setting.problem.unit(setting.conditions),
        "cap": setting.conditions.get("cap"),
        **setting.problem.columns(verdict.label),
    }


def error_sentences(best: Mapping[str, Any]) -> str:
    share, worst = figure_text(100 * best["l1_p95_bound"]), figure_text(best["worst_cell_mean"])
    return (
        f"In 95% of releases, a table's errors add up to at most {share}% of the records, as a "
        "mean over the tables and any subtotals. That is no promise about each: the worst table "
        f"has about {figure_text(100 * best['worst_l1_mean'])}%, and the worst count is off by "
        f"about {worst} records."
    )


def _message(best: Mapping[str, Any], accepted: float | None, is_met: bool) -> str:
    choice, level = choice_words(best), level_words(best)
    if accepted and not is_met:
        opening = (
            f"No algorithm is confirmed to keep the error within {100 * accepted:.6g}% at any ε up "
            f"to {best['epsilon']:g}. Accept more error, or use smaller tables. There, {choice} "
            "comes closest."
        )
    else:
        within = f"To stay within {100 * accepted:.6g}%, use" if accepted else "Use"
        opening = f"{within} {choice} at {level}."
    return f"{opening} {error_sentences(best)} {unit_sentence(best)}"


_HEADINGS = {
    "l1_mean": "L1 error",
    "l1_p95_bound": "bound on its 95th pct",
    "worst_l1_mean": "worst table",
    "worst_cell_mean": "worst cell, in records",
}
ADVISER = Adviser(AdviceOptions, plan_advice, advise, _HEADINGS)
