"""What becomes of an account's work when the operator blocks or deletes the account."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from dpcomp.experiments import control
from dpcomp.experiments.contestants import withdraw
from dpcomp.experiments.models import Advice, Batch, Review
from dpcomp.experiments.reviews import stop_batches
from dpcomp.experiments.submit import delete_dataset

_BLOCKED = "Its owner's account was blocked."


@receiver(post_save, sender=User)
def _stop_if_blocked(instance: User, **_: Any) -> None:
    if not instance.is_active:
        stop_work(instance)


@transaction.atomic
def stop_work(owner: User) -> None:
    for review in Review.objects.filter(contestant__owner=owner, status__in=Review.LIVE):
        review.status, review.reason, review.journal = Review.Status.FAILED, _BLOCKED, {}
        review.save(update_fields=["status", "reason", "journal"])
        stop_batches(review)
    Batch.objects.filter(advice__owner=owner).delete()
    owner.advice.filter(status__in=Advice.LIVE).update(status=Advice.Status.FAILED, reason=_BLOCKED)
    control.cancel_all(owner.experiments.all())


@transaction.atomic
def delete_account(owner: User) -> None:
    """Deleting the row alone would leave its counts and results behind."""
    stop_work(owner)
    for submission in owner.submissions.filter(withdrawn=False):
        withdraw(submission)
    for dataset in owner.datasets.all():
        delete_dataset(dataset)
    owner.delete()
