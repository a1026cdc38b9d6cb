"""A review in the queue: one batch for its checks, then shared batches for its benchmark."""

import logging
from collections.abc import Sequence
from typing import Any

from django.db import Error, transaction
from django.db.models import F

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Measured
from dpcomp.bench.task import content_key, get_task, installed_tasks
from dpcomp.catalog.models import Contestant
from dpcomp.experiments import requirements
from dpcomp.experiments.batches import add_batches, ask_again, lock_problem, store_settings
from dpcomp.experiments.control import drop_unwanted
from dpcomp.experiments.models import Batch, Review, Setting
from dpcomp.experiments.progress import add_scores
from dpcomp.experiments.queue import UNFINISHED, update_batches, wake
from dpcomp.planning.benchmarks import benchmarks_of
from dpcomp.planning.contestants import case_result

logger = logging.getLogger(__name__)

STAGE_SECONDS = 1800
"""For each stage of a submission."""
_CHECK_SECONDS = 30


def queue_checks(review: Review, *, defer: bool = False) -> None:
    """From the start."""
    contestant = review.contestant
    built_in = requirements.need_of_review(contestant.digest)
    review.cases.all().delete()
    Batch.objects.filter(review=review).delete()
    Batch.objects.create(
        review=review,
        owner=contestant.owner,
        needs=built_in if contestant.is_built_in else requirements.SANDBOX,
        state=Batch.State.DEFERRED if defer else Batch.State.QUEUED,
        sample=0,
        runs=0,
        wave=Batch.Wave.REST if contestant.is_built_in else Batch.Wave.FIRST,
        seconds=_CHECK_SECONDS,
    )


def wake_reviews(**which: Any) -> None:
    """Of these contestants. A built-in is not reviewed until someone looks for its results."""
    wake(Batch.objects.filter(review__contestant__in=Contestant.objects.filter(**which)))


def queue_benchmark(review: Review, plans: Sequence[tuple[str, Plan]]) -> None:
    """`plans` has each case's, with the name of its benchmark."""
    owner = review.contestant.owner
    # In one order, as every other writer locks them.
    for _, plan in sorted(
        plans, key=lambda each: content_key(each[1].problem.task_name, each[1].problem.key)
    ):
        store_settings(plan, lock_problem(plan))
    for benchmark, plan in plans:
        stored = Setting.objects.filter(key=plan.settings()[0][1].key)
        review.cases.create(setting=stored.get(), benchmark=benchmark)
        ask_again(plan, stored, owner)
        add_batches(plan, owner, Batch.Wave.EARLY)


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
    task, results = get_task(review.contestant.task), {}
    done, total, seconds, failure, is_owed = 0, 0, 0.0, "", False
    for benchmark in benchmarks_of(task.name, review.contestant.kinds):
        cases = review.cases.filter(benchmark=benchmark.name).order_by("pk")
        settings = Setting.objects.annotate(samples=F("problem__samples"))
        keys, sizes = (
            list(cases.values_list("setting", flat=True)),
            task.batch_sizes(benchmark.trials),
        )
        if len(keys) != len(benchmark.cases):
            failure = "its benchmark has changed"
            break
        stored = settings.in_bulk(keys)
        measured = {key: Measured(x.algorithm, x, x.epsilon) for key, x in stored.items()}
        batches = Batch.objects.filter(setting__in=keys, sample__lt=len(sizes))
        more, owed = add_scores(task, measured, batches, dict.fromkeys(keys, benchmark.trials))
        done, total, is_owed = (
            done + more,
            total + len(stored) * benchmark.trials,
            is_owed or bool(owed),
        )
        for case, key in zip(benchmark.cases, keys, strict=True):
            seconds += sum(each["cpu_seconds"].sum() for each in measured[key].batches.values())
            if measured[key].failure:
                failure = failure or f"on {case.title}, {measured[key].failure}"
        if not owed and not failure:
            results[benchmark.name] = [
                case_result(benchmark, measured[x], stored[x].samples) for x in keys
            ]
    if seconds > STAGE_SECONDS and not review.contestant.is_built_in:
        failure = f"it was stopped at the limit of {STAGE_SECONDS} s for a stage"
    _note(review, done / max(total, 1), seconds, failure, None if is_owed else results)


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
