"""Turning a plan into an experiment and the batches that it is still owed."""

import json
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from dpcomp.bench.plan import Plan
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Dataset
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Entry, Experiment, Problem, Setting
from dpcomp.experiments.queue import AGAIN, SLOW_BATCH_SECONDS, STOPPED, update_batches
from dpcomp.experiments.requirements import need_of
from dpcomp.planning.runs import PlannedRun
from dpcomp.wording import PublicNote

MAX_TOTAL_TRIALS = 100_000
MAX_SECONDS = 2 * 3600
_EARLY_TRIALS = 5
_FAR_SLOWER = 10
# All of an experiment's companions together stay within the limits of one experiment.
_MOST_COMPANIONS = 8


@transaction.atomic
def submit_run(
    run: PlannedRun, dataset: Dataset, owner: User | None, *, explored: bool = False
) -> Experiment:
    """Store an experiment with its companions."""
    costly = [
        name
        for name, plan in run.companions.items()
        if plan.seconds > MAX_SECONDS / _MOST_COMPANIONS
        or plan.total_trials > MAX_TOTAL_TRIALS / _MOST_COMPANIONS
    ]
    skipped = f"These comparisons would take too long here, and are left out: {', '.join(costly)}."
    notes = [*run.notes, PublicNote(skipped)] if costly else run.notes
    lead = submit(
        run.plan, dataset, owner, run.stored_options, run.details, notes, explored=explored
    )
    for name, plan in run.companions.items():
        if name not in costly:
            notes = [*map(PublicNote, plan.notes)]
            submit(plan, dataset, owner, {"varies": name}, {}, notes, lead=lead)
    return lead


@transaction.atomic
def submit(
    plan: Plan,
    dataset: Dataset,
    owner: User | None,
    options: Mapping[str, Any],
    details: Mapping[str, Any],
    notes: Sequence[str],
    *,
    lead: Experiment | None = None,
    explored: bool = False,
) -> Experiment:
    """Queue whatever no earlier experiment has computed. Work without an owner goes last.

    A new experiment is private, unless it is an example's own.
    """
    _check_size(plan)
    # Deleting the dataset now waits for this, and one that is gone is noticed at once.
    Dataset.objects.select_for_update(no_key=True).values("pk").get(pk=dataset.pk)
    problem = _lock_problem(plan)
    settings = _store_settings(plan, problem)
    entries = [(label, each.key) for label, each in settings]
    asked_by = [dataset.pk, owner and owner.pk, lead and lead.pk]
    key = content_key(*asked_by, entries, options, *(["explored"] if explored else []))
    details = json.loads(json.dumps({**details, "reading": dataset.overrides}))
    experiment, is_new = Experiment.objects.get_or_create(
        key=_telling_apart(key, details),
        defaults={
            "dataset": dataset,
            "owner": owner,
            "problem": problem,
            "task": problem.task,
            "lead": lead,
            "headings": plan.headings,
            "trials": plan.trials,
            "options": options,
            "details": details,
            "notes": notes,
            "public_notes": [note for note in notes if isinstance(note, PublicNote)],
            "public": lead.public if lead else not (owner or explored),
            "explored": explored,
        },
    )
    if is_new:
        Entry.objects.bulk_create(
            Entry(experiment=experiment, setting=each, label=label, conditions=asked.conditions)
            for (label, each), (_, asked) in zip(settings, plan.settings(), strict=True)
        )
    Experiment.objects.filter(pk=experiment.pk, cancelled=True).update(cancelled=False)
    _owe(experiment, plan, settings, Batch.Priority.AWAITED if owner else Batch.Priority.BACKGROUND)
    return experiment


def _telling_apart(key: str, details: Mapping[str, Any]) -> str:
    """Equal counts may come from another reading of the file, or lie on other axes.

    The first experiment keeps the plain key, so those that are stored are found again.
    """
    first = Experiment.objects.filter(key=key).values_list("details", flat=True).first()
    return key if first in (None, details) else content_key(key, details)


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    """Remove a dataset with its experiments, and the counts and results that only they used."""
    list(Dataset.objects.filter(pk=dataset.pk).select_for_update().values("pk"))
    used = Problem.objects.filter(key__in=dataset.experiments.values("problem"))
    keys = list(used.select_for_update().order_by("key").values_list("key", flat=True))
    dataset.delete()
    Setting.objects.filter(problem__in=keys, entries=None).delete()
    Problem.objects.filter(key__in=keys, experiments=None).delete()


def _check_size(plan: Plan) -> None:
    remedy = "Ask for fewer, or use the command line."
    if plan.total_trials > MAX_TOTAL_TRIALS:
        raise InputError(
            f"That is {plan.total_trials:,} trials in all, past the site's limit of "
            f"{MAX_TOTAL_TRIALS:,}. {remedy}",
            "trials",
        )
    if (seconds := plan.seconds) > MAX_SECONDS:
        raise InputError(
            f"These trials would take about {seconds / 3600:,.1f} hours, past the site's limit of "
            f"{MAX_SECONDS // 3600}. {remedy}",
            "trials",
        )


def _lock_problem(plan: Plan) -> Problem:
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


def _store_settings(plan: Plan, problem: Problem) -> list[tuple[str, Setting]]:
    wanted = list(plan.settings())
    stored = Setting.objects.in_bulk([each.key for _, each in wanted], field_name="key")
    added = Setting.objects.bulk_create(
        Setting(
            key=each.key,
            problem=problem,
            algorithm=label,
            conditions=each.conditions,
            epsilon=each.epsilon,
            seed=each.seed,
            guarantee_name=each.algorithm.guarantee.name,
            public=each.algorithm.public,
        )
        for label, each in wanted
        if each.key not in stored
    )
    stored |= {each.key: each for each in added}
    return [(label, stored[each.key]) for label, each in wanted]


def _owe(
    experiment: Experiment, plan: Plan, settings: Sequence[tuple[str, Setting]], priority: int
) -> None:
    sizes = plan.batch_sizes
    batches = Batch.objects.filter(
        setting__in=experiment.entries.values("setting"), sample__lt=len(sizes)
    )
    # A sample's runs stay together, so a part-filled batch that needs more is run anew.
    update_batches(
        batches.filter(sample__lt=len(sizes) - 1, runs__lt=sizes[0]), runs=sizes[0], **AGAIN
    )
    update_batches(batches.filter(runs__lt=sizes[-1]), runs=sizes[-1], **AGAIN)
    update_batches(batches.filter(state__in=STOPPED), **AGAIN)
    unfinished = batches.exclude(state=Batch.State.DONE)
    update_batches(unfinished.filter(priority__gt=priority), priority=priority)

    present = set(batches.values_list("setting", "sample"))
    seconds = {each.key: each.seconds_per_trial for _, each in plan.settings()}
    # A slow algorithm's first results must not hold up the others' last.
    slow = max(SLOW_BATCH_SECONDS / sizes[0], _FAR_SLOWER * statistics.median_low(seconds.values()))
    # Sample by sample, so that what an algorithm prepares for one serves its next epsilons.
    Batch.objects.bulk_create(
        Batch(
            setting=setting,
            sample=sample,
            runs=runs,
            priority=priority,
            wave=_wave(experiment, sample * sizes[0], is_slow=seconds[setting.key] > slow),
            seconds=seconds[setting.key] * runs,
            needs=need_of(label, plan.algorithms[label]),
        )
        for sample, runs in enumerate(sizes)
        for label, setting in settings
        if (setting.pk, sample) not in present
    )


def _wave(experiment: Experiment, first_trial: int, *, is_slow: bool) -> Batch.Wave:
    if is_slow or first_trial >= _EARLY_TRIALS:
        return Batch.Wave.REST
    if first_trial:
        return Batch.Wave.EARLY
    return Batch.Wave.COMPANIONS_FIRST if experiment.lead else Batch.Wave.FIRST
