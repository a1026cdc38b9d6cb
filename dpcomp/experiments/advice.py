"""Questions to the adviser, as the site stores and queues them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.task import Problem, content_key
from dpcomp.catalog.models import Dataset, public_or_own
from dpcomp.catalog.quotas import check_storage, take_turn
from dpcomp.errors import InputError, QuotaError
from dpcomp.experiments import requirements
from dpcomp.experiments.fairness import QUICK_SECONDS
from dpcomp.experiments.models import Advice, Batch

MAX_UNFINISHED = 3
MAX_SECONDS = 30 * 60


@transaction.atomic
def queue_advice(
    owner: User,
    dataset: Dataset,
    problem: Problem,
    algorithms: Mapping[str, Algorithm],
    job: dict[str, Any],
    options: dict[str, Any],
    axes: Sequence[Any] = (),
) -> Advice:
    """Unless it was asked before. The dataset stays as private as it is."""
    job = job | {"task": problem.task_name, "algorithms": list(algorithms)}
    options, versions = options | dataset.overrides, [x.version for x in algorithms.values()]
    key = content_key(dataset.pk, owner.pk, problem.key, job, versions, options)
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
        key=key, dataset=dataset, problem=problem.to_bytes(), job=job, options=options, axes=axes
    )
    check_storage(owner)
    # It gives way to others between its steps, so its turns are as long as its slowest trials.
    slowest = max(map(problem.seconds_per_trial, algorithms.values()))
    seconds = max(QUICK_SECONDS, slowest * problem.task.runs_per_sample)
    need, wave = requirements.need_of_advice(problem.task_name), Batch.Wave.EARLY
    Batch.objects.create(
        advice=advice, owner=owner, needs=need, sample=0, runs=0, wave=wave, seconds=seconds
    )
    return advice


def check_seconds(estimate: float, option: str) -> None:
    if estimate > MAX_SECONDS:
        raise InputError(
            f"This question would take more than the site's limit of {MAX_SECONDS // 60} minutes. "
            "Choose fewer cells, or use dpcomp recommend on the command line.",
            option,
        )


def questions_of(owner: User) -> QuerySet[Advice]:
    """An answer shows its dataset's counts, so it is hidden while the dataset is."""
    return owner.advice.filter(public_or_own(owner, "dataset__")).defer("problem")
