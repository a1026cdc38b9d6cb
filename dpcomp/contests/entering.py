"""What an entrant does: enter programs, and pick the final one."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dpcomp.bench.programs.package import Package
from dpcomp.contests.boards import objection
from dpcomp.contests.models import Contest, ContestEntry
from dpcomp.errors import InputError, QuotaError
from dpcomp.experiments import contestants
from dpcomp.experiments.models import Review
from dpcomp.experiments.reviews import is_site_fault

_DAY = timedelta(days=1)


@transaction.atomic
def enter(
    contest: Contest, package: Package, name: str, entrant: User
) -> tuple[ContestEntry, bool]:
    """Its program is a private draft. The same one finds its entry again, which is not new."""
    contest = _held_open(contest)
    assert contest.benchmark
    if entrant == contest.host:
        raise InputError("You know the hidden data, so you cannot enter your own contest.")
    if (task := package.manifest.task) != contest.benchmark.task:
        raise InputError(
            f"This program is for the task {task}, and the contest for {contest.benchmark.task}. "
            "Name the task in its manifest.",
            "file",
        )
    contestant, _ = contestants.enter(package, name, entrant, draft=True)
    if reason := objection(contest.benchmark.runnable(), contestant):
        raise InputError(f"This program cannot enter: {reason}.", "file")
    entry, is_new = contest.entries.get_or_create(contestant=contestant)
    if len(counted := counted_today(contest, entrant)) > contest.entries_per_day:
        raise QuotaError(
            f"You have had this contest's {contest.entries_per_day} in 24 hours. You may enter "
            f"again at {counted[0].created + _DAY + timedelta(minutes=1):%H:%M} UTC."
        )
    return entry, is_new


def entries_of(contest: Contest, entrant: User) -> QuerySet[ContestEntry]:
    """Oldest first."""
    own = contest.entries.filter(contestant__owner=entrant)
    return own.select_related("contestant__review").order_by("pk")


def counted_today(contest: Contest, entrant: User) -> list[ContestEntry]:
    """Those that the site failed to review cost nothing."""
    recent = entries_of(contest, entrant).filter(created__gt=timezone.now() - _DAY)
    return [each for each in recent if not is_site_fault(each.contestant.review)]


@transaction.atomic
def pick(entry: ContestEntry) -> None:
    contest, contestant = _held_open(entry.contest), entry.contestant
    if contestant.review.status not in (*Review.LIVE, Review.Status.RANKED):
        raise InputError(f"{contestant} is out of the contest. Pick another entry.")
    own = contest.entries.filter(contestant__owner=contestant.owner)
    own.update(is_final=False)
    own.filter(pk=entry.pk).update(is_final=True)


def _held_open(contest: Contest) -> Contest:
    """The close takes the same lock, so nothing slips in behind it."""
    contest = Contest.objects.select_for_update(no_key=True).get(pk=contest.pk)
    if contest.status == "upcoming":
        raise InputError(f"This contest opens at {contest.opens:%Y-%m-%d %H:%M} UTC.")
    if contest.status == "cancelled":
        raise InputError("This contest was cancelled.")
    if contest.status != "open":
        raise InputError(f"This contest closed at {contest.closes:%Y-%m-%d %H:%M} UTC.")
    return contest
