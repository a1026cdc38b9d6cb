"""From the close to the frozen result.

Each step is one transaction, and follows from stored facts alone. So a restart changes nothing.
"""

import logging

from django.db import Error, transaction
from django.utils import timezone

from dpcomp.catalog.models import Contestant
from dpcomp.contests.boards import add_scorings
from dpcomp.contests.models import Contest, CustomBenchmark
from dpcomp.contests.retrying import PATIENCE, retry_stalled, stalled_entries
from dpcomp.contests.scoring import follow_scorings
from dpcomp.contests.standings import final_entries, final_rows, passed_entries, public_rows
from dpcomp.experiments import contestants
from dpcomp.experiments.models import Batch, Review
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.experiments.reviews import queue_in_steps

logger = logging.getLogger(__name__)


def follow_contests() -> None:
    follow_scorings()
    live = Contest.objects.visible().filter(result__isnull=True).exclude(benchmark=None)
    for contest in live.select_related("benchmark"):
        try:
            _follow(contest)
        except Error:
            raise
        except Exception:
            # One contest's fault must not end the supervisor. A deletion may also cause this.
            logger.exception("The contest %d could not go on.", contest.pk)


def _follow(contest: Contest) -> None:
    _score_entries(contest)
    if stalled_entries(contest):
        retry_stalled(contest)
    elif contest.closes <= timezone.now() and not _is_waiting(contest):
        with transaction.atomic():
            held = Contest.objects.select_for_update(no_key=True).get(pk=contest.pk)
            if held.status == "judging" and not _is_waiting(held) and not stalled_entries(held):
                (_freeze if held.has_finalists else _start_finals)(held)


def _benchmark(contest: Contest) -> CustomBenchmark:
    assert contest.benchmark
    return contest.benchmark


def _score_entries(contest: Contest) -> None:
    benchmark = _benchmark(contest)
    for entry in passed_entries(contest).exclude(contestant__scorings__benchmark=benchmark):
        add_scorings(benchmark, [entry.contestant], entry.contestant.owner)


def _is_waiting(contest: Contest) -> bool:
    """For a review, an audit or a scoring."""
    entries, now = contest.timely_entries(), timezone.now()
    scorings = _benchmark(contest).scorings.filter(contestant__contest_entries__in=entries)
    if now > contest.closes + PATIENCE:
        scorings = scorings.filter(due__lte=now)
    unscored = passed_entries(contest).exclude(contestant__scorings__benchmark=contest.benchmark)
    # In the order in which an entry passes through them, so that none slips between two looks.
    return (
        entries.filter(contestant__review__status__in=Review.LIVE).exists()
        or unscored.exists()
        or scorings.exclude(due=None).exists()
        or entries.filter(batch__state__in=UNFINISHED).exists()
    )


def _start_finals(contest: Contest) -> None:
    finalists = final_entries(contest)
    contest.entries.update(is_final=False)
    for entry in finalists:
        contestant = entry.contestant
        entry.is_final, entry.retry_at, entry.batch = True, None, queue_in_steps(contestant)
        entry.save()
        add_scorings(_benchmark(contest), [contestant], contestant.owner, hidden=True)
    contest.has_finalists = True
    contest.save(update_fields=["has_finalists"])


def _freeze(contest: Contest) -> None:
    contest.result = {"public": public_rows(contest), "final": final_rows(contest)}
    contest.save(update_fields=["result"])
    _benchmark(contest).scorings.filter(is_hidden=True).delete()
    Batch.objects.filter(contest_entry__contest=contest).delete()
    # As the form for entering says. One that is also in another contest waits for that.
    entered = Contestant.objects.filter(contest_entries__contest=contest, withdrawn=False)
    for contestant in entered:
        entries = contestant.contest_entries.select_related("contest")
        states = {(each.contest.status, each.is_final) for each in entries}
        if ("decided", True) in states and not any(x in ("open", "judging") for x, _ in states):
            contestants.publish(contestant)
