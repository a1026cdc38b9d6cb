"""How much one account may store and queue. Staff have no quota."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Sum
from django.db.models.functions import Coalesce, Length

from dpcomp.errors import QuotaError

_BYTES_PER_TRIAL = 430


def take_turn(owner: User) -> None:
    """One person's transactions take turns, so that they cannot pass a quota together."""
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


def check_storage(owner: User, more_bytes: int = 0, more_trials: int = 0) -> None:
    if not (gigabytes := _quota(owner, "gigabytes")):
        return
    used = stored_bytes(owner)
    if used + more_bytes + _BYTES_PER_TRIAL * more_trials > gigabytes * 1e9:
        raise QuotaError(
            f"Your files and results take {used / 1e6:,.0f} MB, and with this they would pass your "
            f"quota of {gigabytes:g} GB. Delete a dataset that you no longer need."
        )


def stored_bytes(owner: User) -> int:
    files = (
        (owner.datasets, "file__content"),
        (owner.workloads, "content"),
        (owner.submissions, "file__content"),
        (owner.advice, "problem"),
        (owner.benchmarks, "cases__problem"),
        (owner.experiments.filter(lead=None), "problem__content"),
    )
    sizes = (rows.aggregate(size=Sum(Length(field), default=0))["size"] for rows, field in files)
    each_entry = Coalesce("entries__trials", "trials")
    trials = owner.experiments.aggregate(all=Sum(each_entry, default=0))["all"]
    return int(sum(sizes) + _BYTES_PER_TRIAL * trials)


def check_queue(owner: User, more_seconds: float = 0, more_trials: int = 0) -> None:
    hours, trials = _quota(owner, "hours"), _quota(owner, "trials")
    if not hours and not trials:
        return
    queued = owner.batches.filter(state__in=("queued", "running")).aggregate(
        seconds=Sum("seconds", default=0), trials=Sum("runs", default=0)
    )
    if 0 < 3600 * hours < queued["seconds"] + more_seconds:
        passed = f"an estimated {hours:g} hours of work"
    elif 0 < trials < queued["trials"] + more_trials:
        passed = f"{trials:,.0f} trials"
    else:
        return
    raise QuotaError(
        f"With this you would have more than {passed} waiting, which is your quota. Wait for your "
        "experiments to finish, or cancel one."
    )


def _quota(owner: User, kind: str) -> float:
    return 0 if owner.is_staff else settings.QUOTAS[kind]
