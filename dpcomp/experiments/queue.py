"""The one queue of all work. The database owns the work; broker messages only wake the workers."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet, prefetch_related_objects

from dpcomp.bench.setting import TrialError, versions
from dpcomp.bench.task import Scores
from dpcomp.experiments import fairness, leases, requirements
from dpcomp.experiments.models import Advice, Batch, Review, Setting

# Short enough that urgent work soon overtakes, long enough that the database is not the cost.
CLAIM_SECONDS = 0.5
SLOW_BATCH_SECONDS = 0.25
_LONGEST_GROUP_SECONDS = 3 * CLAIM_SECONDS
_MOST_CLAIMED = 64

UNFINISHED = (Batch.State.QUEUED, Batch.State.RUNNING)
STOPPED = (Batch.State.FAILED, Batch.State.DROPPED)
AGAIN = {"state": Batch.State.QUEUED, "lease": None, "crashes": 0, "failure": ""}
QUICK, SLOW = "quick", "slow"
"""The lanes. Workers of the slow one have a low priority with the operating system."""
_OUTCOME_FIELDS = ["state", "lease", "scores", "scored", "versions", "failure", "steps"]

Outcome = Scores | TrialError | Callable[[], object]
"""Of work that goes in steps, it is a function that stores the result."""


@dataclass(frozen=True)
class Claim:
    lease: int
    batches: list[Batch]
    lane: str = ""


def _lines(lane: str) -> Iterator[QuerySet[Batch]]:
    """What this host can run in a lane, or in any: each account's in turn, then the background."""
    queued = Batch.objects.filter(state=Batch.State.QUEUED)
    runnable = queued.filter(needs__in=requirements.needs_met()).order_by("wave", "seconds", "pk")
    for owner, is_allowed in fairness.waiting_accounts(queued).items():
        is_quick = is_allowed & ~Q(needs=requirements.SANDBOX)
        yield runnable.filter({QUICK: is_quick, SLOW: ~is_quick}.get(lane, Q()), owner=owner)
    if lane != QUICK:
        yield runnable.filter(owner=None)


def next_in(lane: str = "") -> Batch | None:
    """Looking takes no lock."""
    return next(filter(None, (line.only("owner", "wave").first() for line in _lines(lane))), None)


def waiting_owners(lane: str) -> list[int]:
    firsts = (line.values_list("owner", flat=True).first() for line in _lines(lane))
    return list(filter(None, firsts))


def claim(pool: int | None = None, lane: str = "") -> Claim | None:
    """Lease an account's most urgent batches: first samples, then quick ones."""
    for line in filter(QuerySet.exists, _lines(lane)):
        with transaction.atomic():
            urgent = line.select_for_update(skip_locked=True).defer("scores", "steps")
            if not (batches := _one_sitting(list(urgent[:_MOST_CLAIMED]))):
                continue
            lease = leases.grant(pool, lane)
            Batch.objects.filter(pk__in=[batch.pk for batch in batches]).update(
                state=Batch.State.RUNNING, lease=lease
            )
            fairness.charge(batches[0].owner_id, deposit(batches))
        prefetch_related_objects(batches, "setting")
        return Claim(lease.pk, batches, lane)
    return None


def deposit(batches: Sequence[Batch]) -> float:
    """Charged at once, and corrected by a worker that finishes. One that is stopped cannot."""
    return min(fairness.ALLOWANCE_SECONDS, sum(batch.seconds for batch in batches))


def _one_sitting(urgent: list[Batch]) -> list[Batch]:
    """One algorithm's epsilons on a sample stay together, or each worker would prepare for it."""
    sitting: list[Batch] = []
    seconds = 0.0
    shareable = itertools.takewhile(_may_share, urgent)
    for _, alike in itertools.groupby(shareable, attrgetter("needs", "sample", "seconds")):
        group = list(alike)
        seconds += len(group) * group[0].seconds
        if seconds > CLAIM_SECONDS:
            return sitting or group[: int(_LONGEST_GROUP_SECONDS / group[0].seconds)]
        sitting += group
    return sitting or urgent[:1]


def _may_share(batch: Batch) -> bool:
    """One that was in a crash might take others down again. A slow one would hold back scores."""
    return not batch.crashes and batch.seconds <= SLOW_BATCH_SECONDS


@transaction.atomic
def finish(lease: int, outcomes: Mapping[int, Outcome]) -> None:
    """Store outcomes by batch, unless the lease was lost, and hand back the batches without one."""
    if not leases.end(lease):
        return
    held = list(Batch.objects.filter(lease=lease).select_for_update().order_by("pk"))
    for batch in held:
        if callable(outcome := outcomes.get(batch.pk)):
            outcome()
        vars(batch).update(_changes(outcome), lease_id=None)
    # The rows exist, so this is an update of them all in one plain statement.
    Batch.objects.bulk_create(
        held, update_conflicts=True, unique_fields=["pk"], update_fields=_OUTCOME_FIELDS
    )
    revise(Batch.objects.filter(pk__in=[batch.pk for batch in held]))


def waiting_like(batch: Batch) -> QuerySet[Batch]:
    """Its owner's queued batches of the same algorithm on the same problem."""
    if not (setting := batch.setting):
        return Batch.objects.none()
    alike = Setting.objects.filter(algorithm=setting.algorithm, problem=setting.problem_id)
    return Batch.objects.filter(state=Batch.State.QUEUED, owner=batch.owner_id, setting__in=alike)


@transaction.atomic
def fail(batches: QuerySet[Batch], why: str) -> None:
    """With the reviews and the questions that they are for."""
    _lock(batches)
    revise(batches)
    for model, done in ((Review, "reviewed"), (Advice, "answered")):
        ended = model.objects.filter(batch__in=batches, status__in=model.LIVE)
        ended.update(status=model.Status.FAILED, reason=f"It could not be {done}: {why}.")
    batches.update(**_changes(TrialError(why)), lease=None)


def revise(batches: QuerySet[Batch]) -> None:
    """Whatever was summarised from these batches' settings is now out of date."""
    changed = Setting.objects.filter(pk__in=batches.values("setting"))
    _lock(changed)
    changed.update(revision=F("revision") + 1)


def _changes(outcome: Outcome | None) -> dict[str, Any]:
    if outcome is None:
        return {"state": Batch.State.QUEUED}
    ended = {"state": Batch.State.DONE, "versions": versions(), "steps": b""}
    if isinstance(outcome, TrialError):
        return ended | {"state": Batch.State.FAILED, "failure": str(outcome)}
    if callable(outcome):
        return ended
    scores = {name: values.tolist() for name, values in outcome.items()}
    return ended | {"scores": scores, "scored": len(scores["cpu_seconds"])}


@transaction.atomic
def update_batches(batches: QuerySet[Batch], **changes: Any) -> None:
    _lock(batches)
    batches.update(**changes)


def wake(batches: QuerySet[Batch]) -> None:
    """Queue those that were deferred. Nearly always there are none, and looking takes no lock."""
    if (deferred := batches.filter(state=Batch.State.DEFERRED)).exists():
        update_batches(deferred, state=Batch.State.QUEUED)


def _lock(rows: QuerySet[Any]) -> None:
    """Rows are always locked in one order, so that two writers cannot wait for each other."""
    if connection.features.has_select_for_update:
        list(rows.select_for_update(no_key=True, of=["self"]).order_by("pk").values_list("pk"))
