"""Questions to the adviser, as the site stores them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.post import RAW
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Dataset, public_or_own
from dpcomp.catalog.quotas import check_storage, take_turn
from dpcomp.errors import InputError, QuotaError
from dpcomp.experiments import requirements
from dpcomp.experiments.fairness import QUICK_SECONDS
from dpcomp.experiments.models import Advice, Batch
from dpcomp.planning.common_options import epsilons_text
from dpcomp.privacy.noise import Floats
from dpcomp.spelling import number_text
from dpcomp.tasks.ranges.advice.answers import ADVISER_VERSION, Consultation
from dpcomp.tasks.ranges.advice.question import SEARCHED, Question
from dpcomp.tasks.ranges.advice.search import LEAST_CONFIRMING, Candidate
from dpcomp.tasks.ranges.plan import RangeRun
from dpcomp.tasks.ranges.problem import RangeProblem, replayed

MAX_UNFINISHED = 3


MAX_SECONDS = 30 * 60


# Of each algorithm in the race, and of the slowest once it is confirmed.
_RACING_TRIALS, _CONFIRMING_ROUNDS = 150, 4
_USUAL_CAPS = 4


@transaction.atomic
def ask(asked: Consultation, run: RangeRun, dataset: Dataset, owner: User) -> Advice:
    """Queue the question, unless it was asked before. The dataset stays as private as it is."""
    _check_size(asked)
    stored = {
        "question": dataclasses.asdict(asked.question),
        "algorithms": list(asked.algorithms),
        "trials": asked.trials,
        "seed": asked.seed,
        "notes": list(asked.notes),
        "caps": list(asked.caps),
        "post": list(asked.post),
    }
    options = _options(asked, run) | dataset.overrides
    versions = [ADVISER_VERSION, *(algorithm.version for algorithm in asked.algorithms.values())]
    key = content_key(dataset.pk, owner.pk, asked.problem.key, stored, versions, options)
    take_turn(owner)
    owner.advice.filter(key=key, status=Advice.Status.FAILED).delete()
    if known := owner.advice.filter(key=key).first():
        return known
    if owner.advice.filter(status__in=Advice.LIVE).count() >= MAX_UNFINISHED:
        raise QuotaError(
            f"You have {MAX_UNFINISHED} questions waiting for an answer, which is the limit. Ask "
            "again when one is answered."
        )
    advice = owner.advice.create(
        key=key,
        dataset=dataset,
        problem=asked.problem.to_bytes(),
        job=stored | {"workload_file": run.details["workload_file"]},
        options=options,
        axes=run.details["axes"],
    )
    check_storage(owner)
    # It gives way to others between its steps, so its turns are as long as its slowest trials.
    slowest = max(map(asked.problem.seconds_per_trial, asked.algorithms.values()))
    seconds = max(QUICK_SECONDS, slowest * asked.problem.task.runs_per_sample)
    need, wave = requirements.need_of_advice(), Batch.Wave.EARLY
    Batch.objects.create(
        advice=advice, owner=owner, needs=need, sample=0, runs=0, wave=wave, seconds=seconds
    )
    return advice


def questions_of(owner: User) -> QuerySet[Advice]:
    """An answer shows its dataset's counts, so it is hidden while the dataset is."""
    return owner.advice.filter(public_or_own(owner, "dataset__")).defer("problem")


def _options(asked: Consultation, run: RangeRun) -> dict[str, Any]:
    question, options = asked.question, run.options
    error, is_share = question.max_error, question.is_share or question.above is not None
    return {
        **run.stored_options,
        "algorithms": list(options.algorithms or ()),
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
    if _RACING_TRIALS * sum(costs) + confirming > MAX_SECONDS:
        raise InputError(
            f"This question would take more than the site's limit of {MAX_SECONDS // 60} minutes. "
            "Choose fewer cells, or use dpcomp recommend on the command line.",
            "domain",
        )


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
