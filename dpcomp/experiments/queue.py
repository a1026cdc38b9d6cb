"""The queue of batches. The database owns the work; broker messages only wake the workers."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Expression, F, Q, QuerySet
from django.db.models.functions import Now

from dpcomp.bench.setting import LimitError, TrialError, versions
from dpcomp.bench.task import Scores
from dpcomp.experiments import abilities
from dpcomp.experiments.models import Advice, Batch, Lease, Review, Setting

logger = logging.getLogger(__name__)

# Short enough that urgent work soon overtakes, long enough that the database is not the cost.
CLAIM_SECONDS = 0.5
SLOW_BATCH_SECONDS = 0.25
_MOST_CLAIMED = 64
# Workers are also killed from outside, so only repeated crashes condemn a batch.
MAX_CRASHES = 5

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
    return Batch.objects.filter(state=Batch.State.QUEUED, needs__in=abilities.needs_met())


@transaction.atomic
def claim(pool: int | None = None, least_urgent: int = Batch.Priority.BACKGROUND) -> Claim | None:
    """Lease the most urgent batches: awaited ones, then first samples, then cheap ones."""
    waiting = runnable().filter(priority__lte=least_urgent).select_for_update(skip_locked=True)
    urgent = waiting.order_by("priority", "wave", "seconds", "pk").defer("scores")
    batches = _one_sitting(list(urgent[:_MOST_CLAIMED]))
    if not batches:
        return None
    lease = new_lease(pool)
    Batch.objects.filter(pk__in=[batch.pk for batch in batches]).update(
        state=Batch.State.RUNNING, lease=lease
    )
    their_settings = Setting.objects.in_bulk({batch.setting_id for batch in batches})
    for batch in batches:
        batch.setting = their_settings[batch.setting_id]
    return Claim(lease.pk, batches)


def _one_sitting(urgent: list[Batch]) -> list[Batch]:
    seconds = 0.0
    for count, batch in enumerate(urgent):
        seconds += batch.seconds
        # A batch that was in a crash runs alone, so that it cannot take others down again.
        # So does a slow one, which would hold back their scores.
        is_alone = batch.crashes or batch.seconds > SLOW_BATCH_SECONDS
        if is_alone or batch.priority != urgent[0].priority or seconds > CLAIM_SECONDS:
            return urgent[: max(1, count)]
    return urgent


def new_lease(pool: int | None) -> Lease:
    return Lease.objects.create(pool_id=pool, expires=_lease_end())


def note_overtaking(lease: int, overtaken: int) -> None:
    Lease.objects.filter(pk=lease).update(overtakes=overtaken)


def renew(lease: int) -> None:
    Lease.objects.filter(pk=lease).update(expires=_lease_end())


@transaction.atomic
def finish(lease: int, outcomes: Mapping[int, Outcome]) -> None:
    """Store outcomes by batch, unless the lease was lost, and hand back the batches without one."""
    if not Lease.objects.select_for_update().filter(pk=lease).first():
        return
    held = list(Batch.objects.filter(lease=lease).select_for_update().order_by("pk"))
    for batch in held:
        vars(batch).update(_changes(outcomes.get(batch.pk)), lease_id=None)
    # The rows exist, so this is an update of them all in one plain statement.
    Batch.objects.bulk_create(
        held, update_conflicts=True, unique_fields=["pk"], update_fields=_OUTCOME_FIELDS
    )
    _revise(Batch.objects.filter(pk__in=[batch.pk for batch in held]))
    Lease.objects.filter(pk=lease).delete()


@transaction.atomic
def stop_algorithm(setting: Setting, error: LimitError) -> None:
    """Fail what waits for a program on the problem where it passed a limit."""
    same = {"setting__algorithm": setting.algorithm, "setting__problem": setting.problem_id}
    waiting = Batch.objects.filter(state=Batch.State.QUEUED, **same)
    stopped = Batch.objects.filter(pk__in=_lock(waiting))
    stopped.update(**_changes(error))
    _revise(stopped)


def _revise(batches: QuerySet[Batch]) -> None:
    """Whatever was summarised from these batches' settings is now out of date."""
    changed = Setting.objects.filter(pk__in=batches.values("setting"))
    locked = changed.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True)
    Setting.objects.filter(pk__in=list(locked)).update(revision=F("revision") + 1)


def _changes(outcome: Outcome | None) -> dict[str, Any]:
    if outcome is None:
        return {"state": Batch.State.QUEUED}
    if isinstance(outcome, TrialError):
        return {"state": Batch.State.FAILED, "failure": str(outcome), "versions": versions()}
    scores = {name: values.tolist() for name, values in outcome.items()}
    scored = len(scores["cpu_seconds"])
    return {"state": Batch.State.DONE, "scores": scores, "scored": scored, "versions": versions()}


def requeue_expired() -> None:
    release(Lease.objects.filter(expires__lt=Now()), crashed=True)


def release(leases: QuerySet[Lease], *, crashed: bool) -> None:
    """Take batches, reviews and advice back from workers that are gone."""
    if not leases.exists():
        return
    with transaction.atomic():
        found = dict(leases.values_list("pk", "overtakes"))
        kin = Lease.objects.filter(Q(pk__in=[*found, *found.values()]) | Q(overtakes__in=found))
        gone = dict(kin.select_for_update(skip_locked=True).values_list("pk", "overtakes"))
        # Work that only waited for other work is not to blame.
        blamed = [lease for lease in gone if crashed and lease not in gone.values()]
        held = Batch.objects.filter(pk__in=_lock(Batch.objects.filter(lease__in=gone)))
        count = held.update(
            state=Batch.State.QUEUED, lease=None, crashes=F("crashes") + int(crashed)
        )
        logger.info("Took back %d leases, with %d batches.", len(gone), count)
        why = f"its worker stopped {MAX_CRASHES} times, perhaps for lack of memory"
        held.filter(crashes__gte=MAX_CRASHES).update(state=Batch.State.FAILED, failure=why)
        _revise(held.filter(crashes__gte=MAX_CRASHES))
        for model, done in ((Review, "reviewed"), (Advice, "answered")):
            model.objects.filter(lease__in=blamed).update(crashes=F("crashes") + 1)
            model.objects.filter(lease__in=gone).update(status=model.Status.QUEUED, lease=None)
            model.objects.filter(status=model.Status.QUEUED, crashes__gte=MAX_CRASHES).update(
                status=model.Status.FAILED, reason=f"It could not be {done}: {why}."
            )
        Lease.objects.filter(pk__in=gone).delete()


def update_batches(batches: QuerySet[Batch], **changes: Any) -> None:
    Batch.objects.filter(pk__in=_lock(batches)).update(**changes)


def _lock(batches: QuerySet[Batch]) -> list[int]:
    """Rows are always locked in one order, so that two writers cannot wait for each other."""
    return list(batches.select_for_update().order_by("pk").values_list("pk", flat=True))


def work_waits() -> bool:
    # In the order of its index, which a database might otherwise pass over.
    return runnable().order_by("priority", "wave").values("pk").first() is not None


@transaction.atomic
def free_outdated() -> None:
    """After an upgrade, no worker may have the version that work was queued for.

    Any worker may then take it, and fails it with that reason.
    """
    known = [abilities.SANDBOX, abilities.ANY_VERSION, *abilities.editions()]
    owed = Batch.objects.exclude(state=Batch.State.DONE).exclude(needs__in=known)
    update_batches(owed, needs=abilities.ANY_VERSION)
    Advice.objects.filter(status__in=Advice.LIVE).update(needs=abilities.need_of_advice())


def _lease_end() -> Expression:
    # The database's clock is the one that all hosts share.
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
