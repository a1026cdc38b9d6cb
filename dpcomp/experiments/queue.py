"""The queue of batches. The database owns the work; broker messages only wake the workers."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from dpcomp.bench.setting import LimitError, TrialError, versions
from dpcomp.bench.task import Scores
from dpcomp.experiments import leases, requirements
from dpcomp.experiments.models import Batch, Setting

# Short enough that urgent work soon overtakes, long enough that the database is not the cost.
CLAIM_SECONDS = 0.5
SLOW_BATCH_SECONDS = 0.25
_LONGEST_GROUP_SECONDS = 3 * CLAIM_SECONDS
_MOST_CLAIMED = 64

UNFINISHED = (Batch.State.QUEUED, Batch.State.RUNNING)
STOPPED = (Batch.State.FAILED, Batch.State.DROPPED)
AGAIN = {"state": Batch.State.QUEUED, "lease": None, "crashes": 0, "failure": ""}
_OUTCOME_FIELDS = ["state", "lease", "scores", "scored", "versions", "failure"]

Outcome = Scores | TrialError


@dataclass(frozen=True)
class Claim:
    lease: int
    batches: list[Batch]


def runnable() -> QuerySet[Batch]:
    """The queued batches that this process can run."""
    return Batch.objects.filter(state=Batch.State.QUEUED, needs__in=requirements.needs_met())


@transaction.atomic
def claim(pool: int | None = None, least_urgent: int = Batch.Priority.BACKGROUND) -> Claim | None:
    """Lease the most urgent batches: awaited ones, then first samples, then cheap ones."""
    waiting = runnable().filter(priority__lte=least_urgent).select_for_update(skip_locked=True)
    urgent = waiting.order_by("priority", "wave", "seconds", "pk").defer("scores")
    batches = _one_sitting(list(urgent[:_MOST_CLAIMED]))
    if not batches:
        return None
    lease = leases.grant(pool)
    Batch.objects.filter(pk__in=[batch.pk for batch in batches]).update(
        state=Batch.State.RUNNING, lease=lease
    )
    their_settings = Setting.objects.in_bulk({batch.setting_id for batch in batches})
    for batch in batches:
        batch.setting = their_settings[batch.setting_id]
    return Claim(lease.pk, batches)


def _one_sitting(urgent: list[Batch]) -> list[Batch]:
    """One algorithm's epsilons on a sample stay together, or each worker would prepare for it."""
    sitting: list[Batch] = []
    seconds = 0.0
    shareable = itertools.takewhile(lambda batch: _may_share(batch, urgent[0]), urgent)
    for _, alike in itertools.groupby(shareable, attrgetter("needs", "sample", "seconds")):
        group = list(alike)
        seconds += len(group) * group[0].seconds
        if seconds > CLAIM_SECONDS:
            return sitting or group[: int(_LONGEST_GROUP_SECONDS / group[0].seconds)]
        sitting += group
    return sitting or urgent[:1]


def _may_share(batch: Batch, first: Batch) -> bool:
    """One that was in a crash might take others down again. A slow one would hold back scores."""
    is_alone = batch.crashes or batch.seconds > SLOW_BATCH_SECONDS
    return not is_alone and batch.priority == first.priority


@transaction.atomic
def finish(lease: int, outcomes: Mapping[int, Outcome]) -> None:
    """Store outcomes by batch, unless the lease was lost, and hand back the batches without one."""
    if not leases.end(lease):
        return
    held = list(Batch.objects.filter(lease=lease).select_for_update().order_by("pk"))
    for batch in held:
        vars(batch).update(_changes(outcomes.get(batch.pk)), lease_id=None)
    # The rows exist, so this is an update of them all in one plain statement.
    Batch.objects.bulk_create(
        held, update_conflicts=True, unique_fields=["pk"], update_fields=_OUTCOME_FIELDS
    )
    revise(Batch.objects.filter(pk__in=[batch.pk for batch in held]))


@transaction.atomic
def stop_algorithm(setting: Setting, error: LimitError) -> None:
    """Fail what waits for a program on the problem where it passed a limit."""
    same = {"setting__algorithm": setting.algorithm, "setting__problem": setting.problem_id}
    waiting = Batch.objects.filter(state=Batch.State.QUEUED, **same)
    stopped = locked(waiting)
    stopped.update(**_changes(error))
    revise(stopped)


def revise(batches: QuerySet[Batch]) -> None:
    """Whatever was summarised from these batches' settings is now out of date."""
    changed = Setting.objects.filter(pk__in=batches.values("setting"))
    keys = changed.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True)
    Setting.objects.filter(pk__in=list(keys)).update(revision=F("revision") + 1)


def _changes(outcome: Outcome | None) -> dict[str, Any]:
    if outcome is None:
        return {"state": Batch.State.QUEUED}
    if isinstance(outcome, TrialError):
        return {"state": Batch.State.FAILED, "failure": str(outcome), "versions": versions()}
    scores = {name: values.tolist() for name, values in outcome.items()}
    scored = len(scores["cpu_seconds"])
    return {"state": Batch.State.DONE, "scores": scores, "scored": scored, "versions": versions()}


def update_batches(batches: QuerySet[Batch], **changes: Any) -> None:
    locked(batches).update(**changes)


def locked(batches: QuerySet[Batch]) -> QuerySet[Batch]:
    """Rows are always locked in one order, so that two writers cannot wait for each other."""
    keys = batches.select_for_update().order_by("pk").values_list("pk", flat=True)
    return Batch.objects.filter(pk__in=list(keys))


def work_waits() -> bool:
    # In the order of its index, which a database might otherwise pass over.
    return runnable().order_by("priority", "wave").values("pk").first() is not None
