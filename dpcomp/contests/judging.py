"""From the close to the frozen result.

Each step is one transaction, and follows from stored facts alone. So a restart changes nothing.
"""

from django.db import transaction
from django.utils import timezone

from dpcomp.catalog.models import Contestant
from dpcomp.contests.boards import add_scorings
from dpcomp.contests.models import Contest, ContestEntry, CustomBenchmark
from dpcomp.contests.scoring import PAUSE_AFTER_FAULT, follow_scorings
from dpcomp.contests.standings import final_entries, final_rows, passed_entries, public_rows
from dpcomp.experiments import contestants
from dpcomp.experiments.models import Batch, Review
from dpcomp.experiments.queue import AGAIN, UNFINISHED, update_batches
from dpcomp.experiments.recovery import failed_by_site
from dpcomp.experiments.reviews import queue_in_steps


def follow_contests() -> None:
    follow_scorings()
    live = Contest.objects.visible().filter(result__isnull=True).exclude(benchmark=None)
    for contest in live.select_related("benchmark"):
        _score_entries(contest)
        if contest.closes <= timezone.now():
            with transaction.atomic():
                held = Contest.objects.select_for_update(no_key=True).filter(pk=contest.pk)
                for still in held.filter(result__isnull=True, benchmark__isnull=False):
                    _judge(still)


def _benchmark(contest: Contest) -> CustomBenchmark:
    assert contest.benchmark
    return contest.benchmark


def _score_entries(contest: Contest) -> None:
    benchmark = _benchmark(contest)
    for entry in passed_entries(contest).exclude(contestant__scorings__benchmark=benchmark):
        add_scorings(benchmark, [entry.contestant], entry.contestant.owner)


def _judge(contest: Contest) -> None:
    benchmark = _benchmark(contest)
    is_reviewing = contest.entries.filter(contestant__review__status__in=Review.LIVE).exists()
    if not contest.has_finalists and is_reviewing:
        return
    _score_entries(contest)
    entered = benchmark.scorings.filter(contestant__contest_entries__contest=contest)
    if entered.exclude(due=None).exists():
        return
    if not contest.has_finalists:
        _start_finals(contest)
    elif not _is_auditing(contest):
        _freeze(contest)


def _start_finals(contest: Contest) -> None:
    finalists = final_entries(contest)
    contest.entries.update(is_final=False)
    for entry in finalists:
        owner = entry.contestant.owner
        entry.is_final, entry.batch = True, queue_in_steps(entry.contestant)
        entry.save()
        add_scorings(_benchmark(contest), [entry.contestant], owner, hidden=True)
    contest.has_finalists = True
    contest.save(update_fields=["has_finalists"])


def _is_auditing(contest: Contest) -> bool:
    """An audit that the site failed to run goes back into the queue."""
    audits = Batch.objects.filter(contest_entry__contest=contest)
    stalled, now = contest.entries.filter(batch__in=failed_by_site(audits)), timezone.now()
    stalled.filter(retry_at=None).update(retry_at=now + PAUSE_AFTER_FAULT)
    update_batches(audits.filter(contest_entry__retry_at__lte=now), **AGAIN)
    contest.entries.filter(retry_at__lte=now).update(retry_at=None)
    return stalled.exists() or audits.filter(state__in=UNFINISHED).exists()


def _freeze(contest: Contest) -> None:
    contest.result = {"public": public_rows(contest), "final": final_rows(contest)}
    contest.save(update_fields=["result"])
    _benchmark(contest).scorings.filter(is_hidden=True).delete()
    Batch.objects.filter(contest_entry__contest=contest).delete()
    # The form for entering says so.
    finalists = ContestEntry.objects.filter(contest=contest, is_final=True)
    for each in Contestant.objects.filter(contest_entries__in=finalists, withdrawn=False):
        contestants.publish(each)
