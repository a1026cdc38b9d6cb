"""A worker's hold on a claim of batches, a review or a question."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Expression
from django.db.models.functions import Now

from dpcomp.experiments.models import Lease


def grant(pool: int | None) -> Lease:
    return Lease.objects.create(pool_id=pool, expires=_expiry())


def note_overtaking(lease: int, overtaken: int) -> None:
    Lease.objects.filter(pk=lease).update(overtakes=overtaken)


def renew(lease: int) -> None:
    Lease.objects.filter(pk=lease).update(expires=_expiry())


def end(lease: int | None) -> bool:
    """Returns whether it was still held. The same transaction must then let go of its work."""
    return bool(Lease.objects.filter(pk=lease or 0).delete()[0])


def _expiry() -> Expression:
    # The database's clock is the one that all hosts share.
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
