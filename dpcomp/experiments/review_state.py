"""A contestant's state, as its page, the API and the command line report it."""

from typing import Any

from dpcomp.bench.audit.report import NO_VIOLATION_FOUND
from dpcomp.catalog.models import Contestant
from dpcomp.experiments.models import Review
from dpcomp.experiments.reviews import wake_reviews
from dpcomp.experiments.standings import Leaderboard, leaderboard
from dpcomp.planning.benchmarks import Benchmark, leaderboard_benchmarks


def stages_of(review: Review) -> list[dict[str, Any]]:
    """A stage's `state` is waiting, running, passed, failed or skipped."""
    if review.status == Review.Status.QUEUED:
        wake_reviews(pk=review.pk)
    at = Review.Stage.values.index(review.stage)
    now = {"queued": "waiting", "running": "running", "ranked": "passed", "withdrawn": "skipped"}
    stages = []
    for index, name in enumerate(Review.Stage.values):
        entry = {"outcome": "", "log": "", "seconds": None} | review.journal.get(name, {})
        if name == Review.Stage.AUDIT and review.audit:
            state = "passed" if review.audit["verdict"] == NO_VIOLATION_FOUND else "failed"
        elif index == at:
            state = now.get(review.status, "failed" if review.journal else "skipped")
        elif index < at:
            state = "skipped" if entry["seconds"] is None else "passed"
        else:
            state = "waiting" if review.is_live else "skipped"
        stages.append({"name": name, "state": state, **entry})
    return stages


def leaderboards_of(contestant: Contestant) -> list[Leaderboard]:
    if contestant.review.status != Review.Status.RANKED:
        return []
    return [leaderboard(each, including=contestant) for each in own_benchmarks(contestant)]


def own_benchmarks(contestant: Contestant) -> list[Benchmark]:
    """Those of its own guarantee. A pure one also stands on those with δ, by the same trials."""
    benchmarks = leaderboard_benchmarks(contestant.task, contestant.kinds)
    if contestant.guarantee.is_relaxed:
        return [each for each in benchmarks if each.delta]
    return [each for each in benchmarks if not each.trials_of]


def describe(contestant: Contestant) -> dict[str, Any]:
    review = contestant.review
    standings = [
        {
            "benchmark": board.benchmark.name,
            "ranked_entries": len(board.ranked),
            "unfinished_entries": board.unfinished,
            **board.row(board.standing_of(contestant)),
        }
        for board in leaderboards_of(contestant)
    ]
    return {
        "id": contestant.pk,
        "name": contestant.name,
        "version": contestant.version,
        "owner": contestant.owner and contestant.owner.username,
        "digest": contestant.digest,
        "task": contestant.task,
        "draft": not contestant.public,
        "page": contestant.get_absolute_url(),
        "status": review.status,
        "reason": review.reason,
        "stages": stages_of(review),
        "audit": review.audit,
        "standings": standings,
    }
