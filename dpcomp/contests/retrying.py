"""Reviews and audits that the site failed to run go back into the queue, after a pause."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from dpcomp.contests.models import Contest, ContestEntry
from dpcomp.experiments.models import Batch, Review
from dpcomp.experiments.queue import AGAIN, update_batches
from dpcomp.experiments.recovery import failed_by_site
from dpcomp.experiments.reviews import is_site_fault, start_again

PAUSE = timedelta(minutes=10)
PATIENCE = timedelta(days=1)
"""So long after its close, a contest stops waiting for what keeps failing."""


@transaction.atomic
def retry_stalled(contest: Contest) -> None:
    now = timezone.now()
    for entry in stalled_entries(contest):
        if not entry.retry_at:
            entry.retry_at = now + PAUSE
        elif entry.retry_at > now:
            continue
        elif entry.batch_id:
            entry.retry_at = None
            update_batches(Batch.objects.filter(pk=entry.batch_id), **AGAIN)
        else:
            entry.retry_at = None
            start_again(entry.contestant.review)
        entry.save(update_fields=["retry_at"])


def stalled_entries(contest: Contest) -> list[ContestEntry]:
    if timezone.now() > contest.closes + PATIENCE:
        return []
    if contest.has_finalists:
        return list(contest.entries.filter(batch__in=failed_by_site(Batch.objects.all())))
    failed = contest.timely_entries().filter(contestant__review__status=Review.Status.FAILED)
    return [each for each in failed if is_site_fault(each.contestant.review)]
