"""A review in the queue: one batch for its checks, then shared batches for its benchmark."""

import logging
from collections.abc import Sequence
from typing import Any

from django.db import Error, transaction
from django.db.models import Q

from dpcomp.bench.plan import Plan
from dpcomp.bench.task import installed_tasks
from dpcomp.catalog.models import Contestant
from dpcomp.experiments import requirements
from dpcomp.experiments.benchmark_trials import queue_cases, tally
from dpcomp.experiments.control import drop_unwanted
from dpcomp.experiments.models import Batch, Review
from dpcomp.experiments.queue import UNFINISHED, update_batches, wake
from dpcomp.experiments.recovery import failed_by_site
from dpcomp.planning.benchmarks import benchmarks_of

logger = logging.getLogger(__name__)

STAGE_SECONDS = 1800
"""For each stage of a submission."""
_CHECK_SECONDS = 30


def queue_checks(review: Review, *, defer: bool = False) -> None:
    """From the start."""
    review.cases.all().delete()
    Batch.objects.filter(review=review).delete()
    state = Batch.State.DEFERRED if defer else Batch.State.QUEUED
    queue_in_steps(review.contestant, review=review, state=state)


def start_again(review: Review) -> None:
    blank = {"reason": "", "progress": 0, "journal": {}, "audit": None}
    stored = Review.objects.filter(pk=review.pk)
    stored.update(status=Review.Status.QUEUED, stage=Review.Stage.CONFORMANCE, **blank)
    queue_checks(review)


def queue_in_steps(contestant: Contestant, **more: Any) -> Batch:
    """A batch for checking or auditing a contestant."""
    built_in = requirements.need_of_review(contestant.digest)
    return Batch.objects.create(
        owner=contestant.owner,
        needs=built_in if contestant.is_built_in else requirements.SANDBOX,
        sample=0,
        runs=0,
        wave=Batch.Wave.REST if contestant.is_built_in else Batch.Wave.FIRST,
        seconds=_CHECK_SECONDS,
        **more,
    )


def is_site_fault(review: Review) -> bool:
    """Whether it failed through no fault of its contestant."""
    own = Q(review=review) | Q(setting__in=review.cases.values("setting"))
    is_failed = review.status == Review.Status.FAILED
    return is_failed and failed_by_site(Batch.objects.filter(own)).exists()


def wake_reviews(**which: Any) -> None:
    """Of these contestants. A built-in is not reviewed until someone looks for its results."""
    wake(Batch.objects.filter(review__contestant__in=Contestant.objects.filter(**which)))


def queue_benchmark(review: Review, plans: Sequence[tuple[str, Plan]]) -> None:
    """`plans` has each case's, with the name of its benchmark."""
    settings = queue_cases([plan for _, plan in plans], review.contestant.owner)
    for (benchmark, _), setting in zip(plans, settings, strict=True):
        review.cases.create(setting=setting, benchmark=benchmark)


def follow_benchmarks() -> None:
    """Note how far each has come, and end the reviews whose trials have ended."""
    measuring = Review.objects.filter(stage=Review.Stage.BENCHMARK, status__in=Review.LIVE)
    for review in measuring.filter(batch__state=Batch.State.DONE).select_related("contestant"):
        if review.contestant.task in installed_tasks():
            try:
                _follow(review)
            except Error:
                raise
            except Exception as error:
                # A fault of one task must not end the supervisor. A withdrawal may also cause this.
                logger.exception("The %s broke off.", review)
                _note(review, 0, 0, f"its results cannot be read ({type(error).__name__})", None)


def _follow(review: Review) -> None:
    contestant, tallies = review.contestant, {}
    for benchmark in benchmarks_of(contestant.task, contestant.kinds):
        cases = review.cases.filter(benchmark=benchmark.name).order_by("pk")
        if len(settings := list(cases.values_list("setting", flat=True))) != len(benchmark.cases):
            return _note(review, 0, 0, "its benchmark has changed", None)
        tallies[benchmark.name] = tally(benchmark, settings)
    parts = tallies.values()
    seconds, failure = (
        sum(x.seconds for x in parts),
        next((x.failure for x in parts if x.failure), ""),
    )
    if seconds > STAGE_SECONDS and not contestant.is_built_in:
        failure = f"it was stopped at the limit of {STAGE_SECONDS} s for a stage"
    progress = sum(x.done for x in parts) / max(1, sum(x.total for x in parts))
    results = {name: each.results for name, each in tallies.items()}
    return _note(review, progress, seconds, failure, results if all(results.values()) else None)


@transaction.atomic
def _note(
    review: Review, progress: float, seconds: float, failure: str, results: dict[str, Any] | None
) -> None:
    entry: dict[str, Any] = {"log": "", "seconds": round(seconds, 1)}
    changes: dict[str, Any] = {}
    if failure:
        entry["outcome"] = f"It did not finish the benchmark: {failure.removesuffix('.')}."
        changes = {"status": Review.Status.FAILED, "reason": entry["outcome"]}
    elif results is not None:
        entry["outcome"] = f"It ran all trials of {sum(map(len, results.values()))} cases."
        changes = {"status": Review.Status.RANKED, "reason": "It passed every stage."}
        changes["results"] = results
    journal = review.journal | {Review.Stage.BENCHMARK: entry}
    same = Review.objects.filter(pk=review.pk, status__in=Review.LIVE, requests=review.requests)
    if same.update(progress=progress, journal=journal, **changes) and failure:
        stop_batches(review)


def stop_batches(review: Review) -> None:
    """Of a review that has ended."""
    checks = Batch.objects.filter(review=review, state__in=UNFINISHED)
    update_batches(checks, state=Batch.State.DROPPED, lease=None, steps=b"")
    trials = Batch.objects.filter(setting__in=review.cases.values("setting"))
    drop_unwanted(trials, review.contestant.task)
