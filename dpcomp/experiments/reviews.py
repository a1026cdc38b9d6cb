"""The queue of reviews. They are leased as batches are, but last far longer."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from dpcomp.experiments import leases, queue, requirements
from dpcomp.experiments.models import Batch, Review


def claimable(least_urgent: int = Review.Priority.BACKGROUND) -> QuerySet[Review]:
    """One person has one review running at a time, as does the background."""
    running = Review.objects.filter(status=Review.Status.RUNNING)
    same_owner = running.filter(contestant__owner=OuterRef("contestant__owner"))
    batches = queue.runnable()
    # The home page's figures get their first points before the leaderboards fill.
    first_points = batches.filter(priority=Batch.Priority.BACKGROUND, wave=Batch.Wave.FIRST)
    background_waits = Exists(running.filter(priority=OuterRef("priority"))) | Exists(first_points)
    return Review.objects.filter(
        _runnable_here(),
        ~Exists(same_owner),
        ~Exists(batches.filter(priority__lt=OuterRef("priority"))),
        ~(Q(priority=Review.Priority.BACKGROUND) & background_waits),
        status=Review.Status.QUEUED,
        priority__lte=least_urgent,
    )


def _runnable_here() -> Q:
    digests = requirements.built_in_digests() if requirements.TRIALS in settings.QUEUES else []
    built_in = Q(contestant__owner=None, contestant__digest__in=digests)
    submitted = Q(contestant__owner__isnull=False)
    return built_in | submitted if requirements.SANDBOX in settings.QUEUES else built_in


def any_claimable(least_urgent: int = Review.Priority.BACKGROUND) -> bool:
    """Nearly always none is queued, which is far quicker to ask. Looking takes no lock."""
    queued = Review.objects.filter(status=Review.Status.QUEUED, priority__lte=least_urgent)
    return queued.exists() and claimable(least_urgent).exists()


def claim(pool: int | None, least_urgent: int = Review.Priority.BACKGROUND) -> Review | None:
    if not any_claimable(least_urgent):
        return None
    with transaction.atomic():
        waiting = claimable(least_urgent).select_for_update(skip_locked=True, of=["self"])
        if (
            review := waiting.select_related("contestant")
            .order_by("priority", "queued", "pk")
            .first()
        ):
            review.status, review.lease = Review.Status.RUNNING, leases.grant(pool)
            review.save(update_fields=["status", "lease"])
        return review


def store(review: Review, **changes: Any) -> bool:
    """Returns False, and stores nothing, once the review was withdrawn or its lease was lost."""
    return bool(Review.objects.filter(pk=review.pk, lease=review.lease_id).update(**changes))


@transaction.atomic
def finish(review: Review, **changes: Any) -> None:
    if leases.end(review.lease_id):
        store(review, lease=None, **changes)
        # People take turns: the rest of this person's go behind everyone who waits now.
        if owner := review.contestant.owner_id:
            theirs = Review.objects.filter(contestant__owner=owner, status=Review.Status.QUEUED)
            theirs.update(queued=Now())
