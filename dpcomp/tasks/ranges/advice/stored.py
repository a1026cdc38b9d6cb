"""Questions to the adviser, as the site stores them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.post import RAW
from dpcomp.bench.advice.search import LEAST_CONFIRMING, Candidate
from dpcomp.catalog.models import Dataset
from dpcomp.experiments.advice import check_seconds, queue_advice
from dpcomp.experiments.models import Advice
from dpcomp.planning.common_options import epsilons_text
from dpcomp.privacy.noise import Floats
from dpcomp.spelling import number_text
from dpcomp.tasks.ranges.advice.answers import ADVISER_VERSION, Consultation
from dpcomp.tasks.ranges.advice.question import SEARCHED, Question
from dpcomp.tasks.ranges.plan import RangeRun
from dpcomp.tasks.ranges.problem import RangeProblem, replayed

# Of each algorithm in the race, and of the slowest once it is confirmed.
_RACING_TRIALS, _CONFIRMING_ROUNDS = 150, 4
_USUAL_CAPS = 4


def ask(consultation: Consultation, run: RangeRun, dataset: Dataset, owner: User) -> Advice:
    _check_size(asked := consultation)
    job = {
        "version": ADVISER_VERSION,
        "question": dataclasses.asdict(asked.question),
        "trials": asked.trials,
        "seed": asked.seed,
        "notes": list(asked.notes),
        "caps": list(asked.caps),
        "post": list(asked.post),
        "workload_file": run.details["workload_file"],
    }
    options, axes = _options(asked, run), run.details["axes"]
    return queue_advice(owner, dataset, asked.problem, asked.algorithms, job, options, axes)


def _options(asked: Consultation, run: RangeRun) -> dict[str, Any]:
    question, options = asked.question, run.options
    error, is_share = question.max_error, question.is_share or question.above is not None
    return {
        **run.stored_options,
        "algorithms": list(options.algorithms or ()),
        "for_release": run.stored_options.get("for_release") == "True",
        "max_error": None,
        question.option: error and (f"{100 * error:.12g}%" if is_share else number_text(error)),
        "epsilon": question.epsilon and number_text(question.epsilon),
        "epsilons": "" if question.searched == SEARCHED else epsilons_text(question.searched),
        "public_count": question.public_count,
        "trials": str(asked.trials) if asked.trials > LEAST_CONFIRMING else "",
        "seed": str(asked.seed or ""),
    }


def _check_size(asked: Consultation) -> None:
    costs = [asked.problem.seconds_per_trial(each) for each in asked.algorithms.values()]
    costs *= (len(asked.caps) or _USUAL_CAPS) if asked.problem.people else 1
    costs *= len(asked.post)
    confirming = _CONFIRMING_ROUNDS * max(asked.trials, LEAST_CONFIRMING) * max(costs)
    check_seconds(_RACING_TRIALS * sum(costs) + confirming, "domain")


def consultation_of(advice: Advice) -> Consultation:
    stored = advice.job
    return Consultation(
        Question(**stored["question"]),
        _problem_of(advice),
        {label: registry.resolve(RangeProblem.task_name, label) for label in stored["algorithms"]},
        stored["trials"],
        stored["seed"],
        stored["notes"],
        stored.get("caps", ()),
        stored.get("post", [RAW]),
    )


def _problem_of(advice: Advice) -> RangeProblem:
    return RangeProblem.from_bytes(bytes(advice.problem))


def release_of(advice: Advice, candidate: Mapping[str, Any]) -> tuple[Floats, Floats]:
    """The data, and what was released in the trial at a candidate's 95th percentile."""
    asked = Consultation(Question(**advice.job["question"]), _problem_of(advice), {}, 0, 0, ())
    algorithm = registry.resolve(RangeProblem.task_name, label := candidate["algorithm"])
    choices = {name: candidate[name] for name in asked.problem.task.choices if candidate.get(name)}
    chosen = Candidate(label, algorithm, choices)
    setting = asked.setting(chosen, candidate["epsilon"], candidate["seed"])
    return replayed(setting, candidate["p95_trial"] - 1)
