"""Cancelling and retrying experiments. Batches are shared, so nobody else's work is stopped."""

import contextlib

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from dpcomp.bench.task import get_task
from dpcomp.catalog.quotas import check_queue
from dpcomp.errors import InputError
from dpcomp.experiments.models import (
    Batch,
    Entry,
    Experiment,
    Problem,
    Review,
    ReviewCase,
    trials_of_entry,
)
from dpcomp.experiments.progress import batches_of
from dpcomp.experiments.queue import AGAIN, STOPPED, UNFINISHED, update_batches, wake


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """Finished trials stay, and so does work that another experiment waits for."""
    family = lock_family(experiment)
    if not any(
        (x.settling and not x.cancelled) or batches_of(x).filter(state__in=UNFINISHED).exists()
        for x in family
    ):
        raise InputError("This experiment has ended, so there is nothing to cancel.")
    family.update(cancelled=True)
    for each in family:
        drop_unwanted(batches_of(each), experiment.task)


def drop_unwanted(batches: QuerySet[Batch], task: str) -> None:
    """Those that someone else still wants pass to them. A supervisor stops those that run."""
    wanting = Entry.objects.alias(wanted=trials_of_entry()).filter(
        setting=OuterRef("setting"),
        experiment__cancelled=False,
        wanted__gt=OuterRef("sample") * get_task(task).runs_per_sample,
    )
    reviewing = ReviewCase.objects.filter(
        setting=OuterRef("setting"), review__status__in=Review.LIVE
    )
    unfinished = batches.filter(state__in=UNFINISHED)
    unwanted = unfinished.filter(~Exists(wanting), ~Exists(reviewing))
    update_batches(unwanted, state=Batch.State.DROPPED, lease=None)
    heirs = wanting.exclude(experiment__owner=None).values("experiment__owner")[:1]
    update_batches(unfinished, owner=Coalesce(heirs, reviewing.values("review__batch__owner")[:1]))


def wake_experiment(experiment: Experiment) -> None:
    """Someone is looking at it, so the rest of an example's trials are now wanted."""
    if not experiment.owner_id:
        entries = Entry.objects.filter(experiment__in=experiment.family)
        wake(Batch.objects.filter(setting__in=entries.values("setting")))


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
    family = lock_family(experiment)
    family.update(cancelled=False)
    for each in family:
        update_batches(batches_of(each).filter(state__in=STOPPED), **AGAIN)
        update_batches(batches_of(each).filter(state=Batch.State.QUEUED), owner=experiment.owner)
    if experiment.owner:
        check_queue(experiment.owner)


def lock_family(experiment: Experiment) -> QuerySet[Experiment]:
    """The experiment and its companions. Their problems' rows make requests take turns."""
    family = experiment.family
    problems = Problem.objects.filter(key__in=family.values("problem")).order_by("key")
    list(problems.select_for_update(no_key=True).values_list("key"))
    return family
