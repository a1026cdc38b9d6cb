"""The queue of questions to the adviser. One worker leases and answers each."""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from dpcomp.errors import InputError
from dpcomp.experiments import leases, requirements
from dpcomp.experiments.models import Advice
from dpcomp.experiments.site_task import site_of
from dpcomp.released import DEFAULT_TASK

_REPORT_SECONDS = 0.5


class _WithdrawnError(Exception):
    """The question was deleted, or its lease was lost."""


def claimable() -> QuerySet[Advice]:
    """One person has one question running at a time."""
    running = Advice.objects.filter(status=Advice.Status.RUNNING, owner=OuterRef("owner"))
    needs = [requirements.need_of_advice()] if requirements.TRIALS in settings.QUEUES else []
    return Advice.objects.filter(~Exists(running), status=Advice.Status.QUEUED, needs__in=needs)


def claim(pool: int | None) -> Advice | None:
    # Nearly always there is none, and looking takes no lock.
    if not Advice.objects.filter(status=Advice.Status.QUEUED).exists() or not claimable().exists():
        return None
    with transaction.atomic():
        if advice := claimable().select_for_update(skip_locked=True).order_by("pk").first():
            advice.status, advice.lease = Advice.Status.RUNNING, leases.grant(pool)
            advice.save(update_fields=["status", "lease"])
        return advice


def answer(advice: Advice, give_way: Callable[[], object]) -> None:
    held = Advice.objects.filter(pk=advice.pk, lease=advice.lease_id)
    trials, report_at = 0, time.monotonic() + _REPORT_SECONDS

    def on_trials(more: int) -> None:
        nonlocal trials, report_at
        trials += more
        if time.monotonic() > report_at:
            if not held.update(trials_done=trials):
                raise _WithdrawnError
            give_way()
            report_at = time.monotonic() + _REPORT_SECONDS

    ending: dict[str, Any] = {}
    try:
        found = site_of(DEFAULT_TASK).advise(advice, on_trials)
        ending = {"status": Advice.Status.DONE, "answer": found}
    except InputError as error:
        ending = {"status": Advice.Status.FAILED, "reason": str(error)}
    except _WithdrawnError:
        pass
    with transaction.atomic():
        if leases.end(advice.lease_id):
            held.update(lease=None, trials_done=trials, **ending)
