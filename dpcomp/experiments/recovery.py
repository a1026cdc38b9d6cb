"""Putting work back within reach after a worker's death, or an upgrade."""

import logging

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from dpcomp.bench.setting import LaunchError, TrialError
from dpcomp.errors import InputError, UnavailableError
from dpcomp.experiments import requirements
from dpcomp.experiments.models import Batch, Lease
from dpcomp.experiments.queue import fail, update_batches

logger = logging.getLogger(__name__)

# Workers are also killed from outside, so only repeated crashes condemn a batch.
MAX_CRASHES = 5


def is_of_site(error: Exception) -> bool:
    is_expected = isinstance(error, TrialError | InputError)
    return not is_expected or isinstance(error, LaunchError | UnavailableError)


def blame_site(batches: QuerySet[Batch]) -> None:
    """They are about to fail through no fault of their own, which counts as crashes do."""
    update_batches(batches, crashes=MAX_CRASHES)


def failed_by_site(batches: QuerySet[Batch]) -> QuerySet[Batch]:
    """Those that failed through the site's own fault."""
    return batches.filter(state=Batch.State.FAILED, crashes__gte=MAX_CRASHES)


def requeue_expired() -> None:
    release(Lease.objects.filter(expires__lt=Now()), crashed=True)


def release(leases: QuerySet[Lease], *, crashed: bool) -> None:
    """Take batches back from workers that are gone."""
    if not leases.exists():
        return
    with transaction.atomic():
        gone = list(leases.select_for_update(skip_locked=True).values_list("pk", flat=True))
        held = Batch.objects.filter(lease__in=gone)
        update_batches(held, crashes=F("crashes") + int(crashed))
        why = f"its worker stopped {MAX_CRASHES} times, perhaps for lack of memory"
        fail(held.filter(crashes__gte=MAX_CRASHES), why)
        count = held.update(state=Batch.State.QUEUED, lease=None)
        logger.info("Took back %d leases, with %d batches.", len(gone), count)
        Lease.objects.filter(pk__in=gone).delete()


@transaction.atomic
def free_outdated() -> None:
    """After an upgrade, no worker may have the version that work was queued for.

    Any worker may then take it, and fails it with that reason.
    """
    known = [requirements.SANDBOX, *requirements.needs_of_installed()]
    owed = Batch.objects.exclude(state=Batch.State.DONE).exclude(needs__in=known)
    update_batches(owed, needs=requirements.ANY_VERSION, steps=b"")
