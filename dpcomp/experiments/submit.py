"""Turning a plan into an experiment and the batches that it is still owed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from dpcomp.bench.plan import Plan
from dpcomp.bench.settling import most_trials
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Dataset
from dpcomp.catalog.quotas import check_queue, check_storage, take_turn
from dpcomp.errors import InputError
from dpcomp.experiments.batches import add_batches, ask_again, lock_problem, store_settings
from dpcomp.experiments.control import retry
from dpcomp.experiments.inserting import insert_missing
from dpcomp.experiments.models import Batch, Entry, Experiment, Problem, Setting
from dpcomp.planning.runs import PlannedRun
from dpcomp.wording import PublicNote

MAX_TOTAL_TRIALS = 100_000
MAX_SECONDS = 2 * 3600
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
    """Queue whatever no earlier experiment has computed. Work without an owner goes last, and
    most of an example's waits until someone opens its page.

    A new experiment is private, unless it is an example's own.
    """
    check_size(plan)
    if owner:
        take_turn(owner)
    # Deleting the dataset now waits for this, and one that is gone is noticed at once.
    Dataset.objects.select_for_update(no_key=True).values("pk").get(pk=dataset.pk)
    problem = lock_problem(plan)
    entries = [(label, each.key) for label, each in plan.settings()]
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
            "target": plan.target.to_json(),
            "options": options,
            "details": details,
            "notes": notes,
            "public_notes": [note for note in notes if isinstance(note, PublicNote)],
            "public": lead.public if lead else not (owner or explored),
            "explored": explored,
            "settling": plan.settles,
        },
    )
    is_example = not owner and not explored
    if is_new:
        if owner:
            check_queue(owner, plan.seconds, plan.total_trials)
            check_storage(owner, more_trials=plan.total_trials)
        store_settings(plan, problem)
        rows = [
            (
                each.key,
                label,
                json.dumps(each.conditions),
                most_trials(each) if plan.settles else None,
            )
            for label, each in plan.settings()
        ]
        names = ["setting", "label", "conditions", "most_trials"]
        insert_missing(Entry, names, rows, experiment=experiment.pk)
    Experiment.objects.filter(pk=experiment.pk, cancelled=True).update(cancelled=False)
    ask_again(plan, experiment.entries.values("setting"), owner, defer=is_example)
    if is_new:
        first_wave = Batch.Wave.COMPANIONS_FIRST if lead else Batch.Wave.FIRST
        add_batches(plan, owner, first_wave, defer=is_example)
    elif owner and experiment.cancelled:
        retry(experiment)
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
    with pruning(dataset.experiments.values("problem")) as keys:
        dataset.delete()
        delete_settings(Setting.objects.filter(problem__in=keys, entries=None, review_cases=None))


@contextmanager
def pruning(problems: QuerySet[Any]) -> Iterator[list[str]]:
    """Lock these problems, and afterwards delete those that nothing uses any more."""
    used = Problem.objects.filter(key__in=problems).select_for_update().order_by("key")
    yield (keys := list(used.values_list("key", flat=True)))
    Problem.objects.filter(key__in=keys, experiments=None, settings=None).delete()


def delete_settings(settings: QuerySet[Setting]) -> None:
    """With all that refers to them. Django's own `delete` would first load every one."""
    keys = settings.values("pk")
    for relation in Setting._meta.related_objects:
        related: Any = relation.related_model
        related._base_manager.filter(setting__in=keys)._raw_delete(settings.db)
    Setting.objects.filter(pk__in=keys)._raw_delete(settings.db)


def check_size(plan: Plan) -> None:
    """Call it before any transaction too: it works out what storing the plan needs."""
    check_totals(0, plan.total_trials)
    for _, setting in plan.settings():
        setting.key  # noqa: B018
    check_totals(plan.seconds, 0)


def check_totals(seconds: float, trials: int) -> None:
    remedy = "Ask for fewer, or use the command line."
    if trials > MAX_TOTAL_TRIALS:
        raise InputError(
            f"That is {trials:,} trials in all, past the site's limit of {MAX_TOTAL_TRIALS:,}. "
            f"{remedy}",
            "trials",
        )
    if seconds > MAX_SECONDS:
        raise InputError(
            f"These trials would take about {seconds / 3600:,.1f} hours, past the site's limit of "
            f"{MAX_SECONDS // 3600}. {remedy}",
            "trials",
        )
