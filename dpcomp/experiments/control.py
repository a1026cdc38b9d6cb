"""Cancelling and retrying experiments. Batches are shared, so nobody else's work is stopped."""

import contextlib

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from dpcomp.bench.task import get_task
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Entry, Experiment, Problem
from dpcomp.experiments.queue import AGAIN, STOPPED, UNFINISHED, update_batches


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """Finished trials stay, and so does work that another experiment waits for."""
    family = _lock_family(experiment)
    if not any(_batches(each).filter(state__in=UNFINISHED).exists() for each in family):
        raise InputError("This experiment has ended, so there is nothing to cancel.")
    family.update(cancelled=True)
    runs = get_task(experiment.task).runs_per_sample
    wanting = Entry.objects.filter(
        setting=OuterRef("setting"),
        experiment__cancelled=False,
        experiment__trials__gt=OuterRef("sample") * runs,
    )
    for each in family:
        unfinished = _batches(each).filter(state__in=UNFINISHED)
        update_batches(unfinished.filter(~Exists(wanting)), state=Batch.State.DROPPED, lease=None)
        unawaited = unfinished.filter(~Exists(wanting.exclude(experiment__owner=None)))
        update_batches(unawaited, priority=Batch.Priority.BACKGROUND)


def cancel_all(experiments: QuerySet[Experiment]) -> None:
    """Those of them that have not ended."""
    waiting = Batch.objects.filter(
        setting__entries__experiment=OuterRef("pk"), state__in=UNFINISHED
    )
    for experiment in experiments.filter(Exists(waiting), cancelled=False):
        with contextlib.suppress(InputError):
            cancel(experiment)


@transaction.atomic
def retry(experiment: Experiment) -> None:
    """Queue what failed or was cancelled, and nothing that has a result."""
    family = _lock_family(experiment)
    family.update(cancelled=False)
    for each in family:
        update_batches(_batches(each).filter(state__in=STOPPED), **AGAIN)
        update_batches(
            _batches(each).filter(state=Batch.State.QUEUED), priority=Batch.Priority.AWAITED
        )


def _lock_family(experiment: Experiment) -> QuerySet[Experiment]:
    """The experiment and its companions. Their problems' rows make requests take turns."""
    family = experiment.family
    problems = Problem.objects.filter(key__in=family.values("problem")).order_by("key")
    list(problems.select_for_update(no_key=True).values_list("key"))
    return family


def _batches(experiment: Experiment) -> QuerySet[Batch]:
    samples = len(get_task(experiment.task).batch_sizes(experiment.trials))
    return Batch.objects.filter(
        setting__in=experiment.entries.values("setting"), sample__lt=samples
    )
