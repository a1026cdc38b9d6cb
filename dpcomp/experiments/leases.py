"""A worker's hold on some batches. Its supervisor renews it for as long as the worker lives."""

import os
from datetime import timedelta

from django.conf import settings
from django.db.models import Expression
from django.db.models.functions import Now

from dpcomp.experiments.models import Lease


def grant(pool: int | None, lane: str) -> Lease:
    return Lease.objects.create(pool_id=pool, lane=lane, process=os.getpid(), expires=_expiry())


def renew(pool: int) -> None:
    Lease.objects.filter(pool=pool).update(expires=_expiry())


def end(lease: int) -> bool:
    """Returns whether it was still held. The same transaction must then let go of its work."""
    return bool(Lease.objects.filter(pk=lease).delete()[0])


def _expiry() -> Expression:
    # The database's clock is the one that all hosts share.
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
