"""Putting work back within reach after a worker's death, or an upgrade."""

import logging

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from dpcomp.experiments import requirements
from dpcomp.experiments.models import Advice, Batch, Lease, Review
from dpcomp.experiments.queue import locked, revise, update_batches

logger = logging.getLogger(__name__)

# Workers are also killed from outside, so only repeated crashes condemn a batch.
MAX_CRASHES = 5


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
        held = locked(Batch.objects.filter(lease__in=gone))
        count = held.update(
            state=Batch.State.QUEUED, lease=None, crashes=F("crashes") + int(crashed)
        )
        logger.info("Took back %d leases, with %d batches.", len(gone), count)
        why = f"its worker stopped {MAX_CRASHES} times, perhaps for lack of memory"
        held.filter(crashes__gte=MAX_CRASHES).update(state=Batch.State.FAILED, failure=why)
        revise(held.filter(crashes__gte=MAX_CRASHES))
        for model, done in ((Review, "reviewed"), (Advice, "answered")):
            model.objects.filter(lease__in=blamed).update(crashes=F("crashes") + 1)
            model.objects.filter(lease__in=gone).update(status=model.Status.QUEUED, lease=None)
            model.objects.filter(status=model.Status.QUEUED, crashes__gte=MAX_CRASHES).update(
                status=model.Status.FAILED, reason=f"It could not be {done}: {why}."
            )
        Lease.objects.filter(pk__in=gone).delete()


@transaction.atomic
def free_outdated() -> None:
    """After an upgrade, no worker may have the version that work was queued for.

    Any worker may then take it, and fails it with that reason.
    """
    known = [requirements.SANDBOX, requirements.ANY_VERSION, *requirements.editions()]
    owed = Batch.objects.exclude(state=Batch.State.DONE).exclude(needs__in=known)
    update_batches(owed, needs=requirements.ANY_VERSION)
    Advice.objects.filter(status__in=Advice.LIVE).update(needs=requirements.need_of_advice())
