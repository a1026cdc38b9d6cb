"""Sharing the workers among accounts. Whoever has had least of them lately goes first."""

import time

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest, Least

from dpcomp.experiments.models import Batch, Usage

ALLOWANCE_SECONDS = 20.0
"""A batch runs in the quick lane if it and its owner's recent work together take no longer."""
QUICK_SECONDS = 1.0
"""So does one of an experiment's first trials, if it is estimated to take no longer than this."""
# A second of work is forgotten after this many, and everything after ten idle minutes.
_MEMORY, _LONGEST_MEMORY_SECONDS = 4, 600


def waiting_accounts(queued: QuerySet[Batch]) -> dict[int, Q]:
    """Those with any of these batches, in their order, with what each may run in the quick lane."""
    waiting = User.objects.filter(Exists(queued.filter(owner=OuterRef("pk"))))
    times = {pk: at or 0.0 for pk, at in waiting.values_list("pk", "usage__settled_at")}
    now = time.time()
    first_results = Q(seconds__lte=QUICK_SECONDS, wave__lte=Batch.Wave.EARLY)
    return {
        pk: first_results | Q(seconds__lte=ALLOWANCE_SECONDS - max(0, times[pk] - now) / _MEMORY)
        for pk in sorted(times, key=times.__getitem__)
    }


def charge(owner: int | None, seconds: float) -> None:
    """Negative seconds give back what an estimate took too much."""
    if owner:
        now = time.time()
        later = Least(
            Greatest(F("settled_at"), now) + _MEMORY * seconds, now + _LONGEST_MEMORY_SECONDS
        )
        if not (usage := Usage.objects.filter(pk=owner)).update(settled_at=later):
            Usage.objects.bulk_create([Usage(pk=owner)], ignore_conflicts=True)
            usage.update(settled_at=later)
