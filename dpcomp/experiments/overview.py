"""The state of many experiments, and of the workers, without reading any scores."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import Case, Count, F, IntegerField, Q, QuerySet, Sum, When
from django.db.models.functions import Least

from dpcomp.bench.task import installed_tasks
from dpcomp.catalog.models import Viewer
from dpcomp.experiments.models import (
    Advice,
    Batch,
    Entry,
    Experiment,
    Lease,
    Review,
    trials_of_entry,
)
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.requirements import SANDBOX
from dpcomp.experiments.worker_status import BACKGROUND, broker_state, live_pools, live_workers

Status = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Listed:
    experiment: Experiment
    status: Status
    trials_done: int
    trials_total: int
    is_deferred: bool

    @property
    def is_live(self) -> bool:
        return self.status in ("queued", "running") and not self.is_deferred


def listed_experiments(viewer: Viewer) -> QuerySet[Experiment]:
    """Newest first. What the explorer queued to fill its gaps is not listed."""
    leads = Experiment.objects.visible_to(viewer).filter(lead=None, explored=False)
    return leads.select_related("owner").order_by("-pk")


def states_of(experiments: Sequence[Experiment], *, alone: bool = False) -> list[Listed]:
    """Each with its companions unless `alone`, in one query."""
    runs = Case(
        *(
            When(experiment__task=name, then=t.runs_per_sample)
            for name, t in installed_tasks().items()
        )
    )
    keys = [experiment.pk for experiment in experiments]
    family = Experiment.objects.filter(Q(pk__in=keys) | Q(lead__in=[] if alone else keys))
    left = trials_of_entry() - F("setting__batches__sample") * runs
    whole: IntegerField[int, int] = IntegerField()
    groups = (
        Entry.objects.filter(experiment__in=family)
        .annotate(
            wanted=Least(left, runs, output_field=whole), scored=F("setting__batches__scored")
        )
        .filter(wanted__gt=0)
        .values_list("experiment", "experiment__lead", "setting__batches__state")
        .annotate(total=Sum("wanted"), done=Sum(Least("wanted", "scored", output_field=whole)))
    )
    totals, dones = Counter[int](), Counter[int]()
    owed: dict[int, set[str]] = defaultdict(set)
    for own, lead, state, total, done in groups:
        key = own if alone else lead or own
        totals[key] += total
        dones[key] += done
        if done < total and state != Batch.State.FAILED:
            owed[key].add(state)
    return [
        Listed(
            each,
            status_of(each, dones[each.pk], owed[each.pk]),
            dones[each.pk],
            totals[each.pk],
            owed[each.pk] == {Batch.State.DEFERRED},
        )
        for each in experiments
    ]


def status_of(experiment: Experiment, trials_done: int, owed: Collection[str]) -> Status:
    """`owed` holds the states of the batches that it still waits for."""
    if not owed and not experiment.settling:
        return "done" if trials_done else "failed"
    if experiment.cancelled:
        return "cancelled"
    return "running" if trials_done or Batch.State.RUNNING in owed else "queued"


def site_status() -> dict[str, Any]:
    waiting = Batch.objects.filter(state__in=UNFINISHED)
    backlog = {
        name: batches.aggregate(
            batches=Count("pk"), trials=Sum("runs", default=0), seconds=Sum("seconds", default=0)
        )
        for name, batches in (
            ("awaited", waiting.exclude(owner=None)),
            ("background", waiting.filter(owner=None)),
        )
    }
    workers = live_workers(None)
    return {
        "workers": workers,
        "busy_workers": min(workers, Lease.objects.exclude(pool=None).count()),
        "trial_workers": live_workers(),
        "sandbox_workers": live_workers(SANDBOX),
        "supervisors": live_pools(BACKGROUND),
        "broker": broker_state(),
        "backlog": backlog,
        "reviews": Review.objects.filter(status__in=Review.LIVE)
        .exclude(batch__state=Batch.State.DEFERRED)
        .count(),
        "questions": Advice.objects.filter(status__in=Advice.LIVE).count(),
        "failed_batches": Batch.objects.filter(state=Batch.State.FAILED).count(),
    }
