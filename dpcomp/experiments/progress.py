"""An experiment's state and figures, from the batches stored so far."""

import functools
import time
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

import numpy as np
from django.db.models import Exists, F, OuterRef, QuerySet, Sum

from dpcomp.bench.results import Measured, Row, is_contender, summarise
from dpcomp.bench.task import Conditions, Task, get_task
from dpcomp.experiments.models import Batch, Entry, Experiment, Problem, trials_of_entry
from dpcomp.experiments.overview import Status, states_of, status_of

_MOST_SHOWN = 1000
# After summarising a huge experiment, the site rests from it for this many times as long.
_REST = 10


@dataclass
class _Kept:
    rows: list[Row] = field(default_factory=list)
    revision: int = -1
    until: float = 0


@functools.lru_cache(maxsize=4)
def _kept(experiment_key: str, created: datetime) -> _Kept:
    return _Kept()


def is_huge(experiment: int) -> bool:
    return Entry.objects.filter(experiment__in=Experiment.objects.filter(pk=experiment))[
        _MOST_SHOWN:
    ].exists()


@dataclass(frozen=True)
class Progress:
    status: Status
    trials_done: int
    trials_total: int
    results: list[Row]
    is_deferred: bool = False
    """Its other trials wait until someone opens its page."""
    left_out: int = 0
    """The number of algorithms that `abridged` took out."""

    @property
    def is_live(self) -> bool:
        return self.status in ("queued", "running") and not self.is_deferred

    def abridged(self) -> Self:
        """For a page, which keeps the algorithms that are competitive most often."""
        if len(self.results) <= _MOST_SHOWN:
            return self
        wins = Counter[str]()
        for row in self.results:
            wins[row["algorithm"]] += is_contender(row)
        kept = dict(wins.most_common(max(1, _MOST_SHOWN * len(wins) // len(self.results))))
        rows = [row for row in self.results if row["algorithm"] in kept]
        return replace(self, results=rows, left_out=len(wins) - len(kept))


def combined(parts: Sequence[Progress]) -> Progress:
    """The state of an experiment with its companions. The results are the first one's."""
    done = sum(part.trials_done for part in parts)
    status = parts[0].status
    if status != "queued" and any(part.is_live for part in parts):
        status = "running"
    elif any(part.status == "cancelled" for part in parts):
        status = "cancelled"
    total = sum(part.trials_total for part in parts)
    return replace(parts[0], status=status, trials_done=done, trials_total=total)


def _has_settled_long(experiment: Experiment) -> bool:
    return experiment.entries.filter(trials__gt=_MOST_SHOWN).exists()


def progress_of(experiment: Experiment, epsilon: float | None = None) -> Progress:
    """A huge experiment's results are kept. While it runs, they lag behind its counts."""
    if epsilon is not None or not (is_huge(experiment.pk) or _has_settled_long(experiment)):
        return _progress(experiment, epsilon)
    revision = experiment.entries.aggregate(all=Sum("setting__revision"))["all"]
    (state,), kept = states_of([experiment], alone=True), _kept(experiment.key, experiment.created)
    if kept.revision != revision and not (state.is_live and time.monotonic() < kept.until):
        started = time.monotonic()
        kept.rows, kept.revision = _progress(experiment, None).results, revision
        kept.until = time.monotonic() + _REST * (time.monotonic() - started)
    return Progress(state.status, state.trials_done, state.trials_total, kept.rows)


def _progress(experiment: Experiment, epsilon: float | None) -> Progress:
    """An experiment has failed only if nothing is owed and no algorithm gave a result."""
    measured, trials = measured_of(experiment, epsilon)
    task, batches = get_task(experiment.task), batches_of(experiment)
    if epsilon is not None:
        batches = batches.filter(setting__epsilon=epsilon)
    done, owed = add_scores(task, measured, batches, trials)
    samples, target = samples_of(experiment), experiment.privacy_target
    rows = summarise(task, list(measured.values()), samples, experiment.headings, target)
    status, total = status_of(experiment, done, owed), sum(trials.values())
    return Progress(status, done, total, rows, owed == {Batch.State.DEFERRED})


def samples_of(experiment: Experiment) -> int | None:
    return Problem.objects.values_list("samples", flat=True).get(pk=experiment.problem_id)


def batches_of(experiment: Experiment) -> QuerySet[Batch]:
    """Those that hold its trials."""
    first_trial = OuterRef("sample") * get_task(experiment.task).runs_per_sample
    # The sum keeps SQLite from going through all of the experiment's entries for each batch.
    wanting = Entry.objects.alias(wanted=trials_of_entry(), within=F("experiment") + 0).filter(
        setting=OuterRef("setting"), within=experiment.pk, wanted__gt=first_trial
    )
    return Batch.objects.filter(Exists(wanting), setting__in=experiment.entries.values("setting"))


def measured_of(
    experiment: Experiment, epsilon: float | None = None
) -> tuple[dict[int, Measured], dict[int, int]]:
    """By setting, and without scores yet. Also the trials that it wants of each."""
    entries = experiment.entries.select_related("setting").order_by("pk")
    failures: dict[Hashable, str] = {}
    if epsilon is not None:
        entries = entries.filter(setting__epsilon=epsilon)
        # A failure at any other epsilon unranks an algorithm at this one too.
        failures = _failures(experiment)
    measured = {
        each.setting_id: Measured(
            each.label,
            each.setting,
            each.setting.epsilon,
            each.conditions,
            failure=failures.get(_line(each.label, each.conditions)),
        )
        for each in entries
    }
    return measured, {each.setting_id: each.trials or experiment.trials for each in entries}


def add_scores(
    task: Task,
    measured: Mapping[int, Measured],
    batches: QuerySet[Batch],
    trials: Mapping[int, int],
) -> tuple[int, set[str]]:
    """By setting. Returns the number of trials, and the states of the batches that are owed."""
    done = 0
    owed = set()
    for batch in batches.values_list(
        "setting", "sample", "state", "scored", "scores", "versions", "failure", named=True
    ):
        setting, runs = measured[batch.setting], task.runs_on(batch.sample, trials[batch.setting])
        # Another experiment may have asked for more runs on this sample.
        if scored := min(batch.scored, runs):
            scores = {name: np.array(each[:runs], float) for name, each in batch.scores.items()}
            setting.batches[batch.sample] = scores
            setting.versions.add(batch.versions)
            done += scored
        if scored < runs and batch.state == Batch.State.FAILED:
            setting.failure = batch.failure
        elif scored < runs:
            owed.add(batch.state)

    return done, owed


def _failures(experiment: Experiment) -> dict[Hashable, str]:
    task = get_task(experiment.task)
    failed = experiment.entries.filter(setting__batches__state=Batch.State.FAILED).values_list(
        "label",
        "conditions",
        trials_of_entry(),
        *(f"setting__batches__{name}" for name in ("sample", "scored", "failure")),
    )
    return {
        _line(label, conditions): why
        for label, conditions, trials, sample, scored, why in failed
        if scored < task.runs_on(sample, trials)
    }


def _line(label: str, conditions: Conditions) -> Hashable:
    return label, frozenset(conditions.items())
