"""One algorithm's trials on a benchmark's cases, as batches that anyone may share."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import F

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Measured
from dpcomp.bench.task import content_key, get_task
from dpcomp.experiments.batches import add_batches, ask_again, lock_problem, store_settings
from dpcomp.experiments.models import Batch, Setting
from dpcomp.experiments.progress import add_scores
from dpcomp.planning.benchmarks import Benchmark
from dpcomp.planning.contestants import CaseResult, case_result


@dataclass(frozen=True)
class Tally:
    done: int
    total: int
    seconds: float
    owed: set[str]
    """The states of the batches that are."""
    failure: str
    results: list[CaseResult]
    """Empty, unless every trial has its scores."""


def queue_cases(plans: Sequence[Plan], owner: User | None) -> list[Setting]:
    """Each plan has one setting. Call it in a transaction."""
    # In one order, as every other writer locks them.
    for plan in sorted(plans, key=lambda x: content_key(x.problem.task_name, x.problem.key)):
        store_settings(plan, lock_problem(plan))
    settings = []
    for plan in plans:
        stored = Setting.objects.filter(key=plan.settings()[0][1].key)
        settings.append(stored.get())
        ask_again(plan, stored, owner)
        add_batches(plan, owner, Batch.Wave.EARLY)
    return settings


def tally(benchmark: Benchmark, settings: Sequence[int]) -> Tally:
    """`settings` has each case's."""
    task, trials = get_task(benchmark.task), benchmark.trials
    stored = Setting.objects.annotate(samples=F("problem__samples")).in_bulk(settings)
    measured = {key: Measured(x.algorithm, x, x.epsilon) for key, x in stored.items()}
    batches = Batch.objects.filter(setting__in=settings, sample__lt=len(task.batch_sizes(trials)))
    done, owed = add_scores(task, measured, batches, dict.fromkeys(settings, trials))
    scores = (each for x in measured.values() for each in x.batches.values())
    failures = (
        f"on {case.title}, {measured[key].failure}"
        for case, key in zip(benchmark.cases, settings, strict=True)
        if measured[key].failure
    )
    failure = next(failures, "")
    ended = [] if owed or failure else settings
    return Tally(
        done,
        len(stored) * trials,
        float(sum(each["cpu_seconds"].sum() for each in scores)),
        owed,
        failure,
        [case_result(benchmark, measured[x], stored[x].samples) for x in ended],
    )
