"""Storing a plan's settings, and queueing the batches that they still lack."""

import json
import statistics
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from dpcomp.bench.plan import Plan
from dpcomp.bench.statistics import nearest_level
from dpcomp.bench.task import content_key
from dpcomp.experiments.inserting import insert_missing
from dpcomp.experiments.models import Batch, Problem, Setting, Usage
from dpcomp.experiments.queue import AGAIN, SLOW_BATCH_SECONDS, STOPPED, UNFINISHED, update_batches
from dpcomp.experiments.requirements import need_of

_EARLY_TRIALS = 5
_FAR_SLOWER = 10
_BULK_SETTINGS, _BULK_SECONDS = 2000, 600

Wave = Batch.Wave
BLANK_BATCH = {"crashes": 0, "scored": 0, "scores": "{}", "versions": "", "failure": ""}


def lock_problem(plan: Plan) -> Problem:
    """Only requests on one problem share settings, so its row makes them take turns."""
    problem = plan.problem
    # The content is compressed only if the row is new.
    facts: dict[str, Any] = {
        "task": problem.task_name,
        "samples": problem.samples,
        "content": problem.to_bytes,
    }
    return (
        Problem.objects.select_for_update(no_key=True)
        .defer("content")
        .get_or_create(key=content_key(problem.task_name, problem.key), defaults=facts)[0]
    )


def store_settings(plan: Plan, problem: Problem) -> None:
    claims = {
        label: (
            each.guarantee.name,
            json.dumps(each.public),
            json.dumps(plan.target.as_met_by(each.guarantee).to_json()),
        )
        for label, each in plan.algorithms.items()
    }
    rows = [
        (each.key, label, json.dumps(each.conditions), each.epsilon, *claims[label])
        for label, each in plan.settings()
    ]
    names = ["key", "algorithm", "conditions", "epsilon", "guarantee_name", "public", "target"]
    insert_missing(Setting, names, rows, problem=problem.pk, seed=plan.seed)


def ask_again(
    plan: Plan, settings: QuerySet[Any], owner: User | None, *, defer: bool = False
) -> None:
    """Queue those of the plan's stored batches that have stopped, or need more runs."""
    sizes = plan.batch_sizes
    batches = Batch.objects.filter(setting__in=settings, sample__lt=len(sizes))
    # A sample's runs stay together, so a part-filled batch that needs more is run anew.
    update_batches(
        batches.filter(sample__lt=len(sizes) - 1, runs__lt=sizes[0]), runs=sizes[0], **AGAIN
    )
    update_batches(batches.filter(runs__lt=sizes[-1]), runs=sizes[-1], **AGAIN)
    stopped = batches.filter(state__in=STOPPED if defer else [*STOPPED, Batch.State.DEFERRED])
    update_batches(stopped, owner=owner, **AGAIN)
    if owner:
        # Or a small experiment would wait for the turns of a large one that has the same trials.
        shared = batches.filter(state__in=UNFINISHED)
        own = Usage.objects.filter(pk=owner.pk).values_list("settled_at", flat=True).first() or 0
        later = Usage.objects.filter(settled_at__gt=own).values("pk")
        update_batches(shared.filter(Q(owner=None) | Q(owner__in=later)), owner=owner)
        if not _is_bulk(plan):
            update_batches(shared.filter(wave__gt=Wave.REST), wave=Wave.REST)


def add_batches(plan: Plan, owner: User | None, first_wave: int, *, defer: bool = False) -> None:
    """With `defer`, only those for an example's headline are queued at once."""
    sizes, task = plan.batch_sizes, plan.problem.task
    seconds = [each.seconds_per_trial for _, each in plan.settings()]
    # A slow algorithm's first results must not hold up the others' last.
    slow = max(SLOW_BATCH_SECONDS / sizes[0], _FAR_SLOWER * statistics.median_low(seconds))
    needs = {label: need_of(label, each) for label, each in plan.algorithms.items()}
    levels, is_bulk = [each for each in plan.epsilons if each], _is_bulk(plan)
    headline = nearest_level(levels, task.headline_epsilon) if levels else None
    rows = []
    # Sample by sample, so that what an algorithm prepares for one serves its next epsilons.
    for sample, runs in enumerate(sizes):
        is_early = sample * sizes[0] < _EARLY_TRIALS
        usual: int = first_wave if not sample else Wave.EARLY if is_early else Wave.REST
        for label, each in plan.settings():
            wave = Wave.REST if each.seconds_per_trial > slow else usual
            if is_bulk:
                wave = Wave.BULK_REST if sample else Wave.BULK_FIRST
            is_due = is_early and each.epsilon == headline and first_wave == Wave.FIRST
            state = Batch.State.DEFERRED if defer and not is_due else Batch.State.QUEUED
            cost = each.seconds_per_trial * runs
            rows.append((each.key, sample, runs, state.value, int(wave), cost, needs[label]))
    names = ["setting", "sample", "runs", "state", "wave", "seconds", "needs"]
    insert_missing(Batch, names, rows, owner=owner and owner.pk, **BLANK_BATCH)


def _is_bulk(plan: Plan) -> bool:
    return len(plan.settings()) > _BULK_SETTINGS or plan.seconds > _BULK_SECONDS
