"""An experiment's state and figures, from the batches stored so far."""

import functools
import time
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

import numpy as np
from django.db.models import QuerySet, Sum

from dpcomp.bench.results import Measured, Row, summarise
from dpcomp.bench.task import Conditions, get_task
from dpcomp.experiments.models import Batch, Entry, Experiment, Problem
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
            wins[row["algorithm"]] += row["competitive"]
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


def progress_of(experiment: Experiment, epsilon: float | None = None) -> Progress:
    """A huge experiment's results are kept. While it runs, they lag behind its counts."""
    if epsilon is not None or not is_huge(experiment.pk):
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
    samples = Problem.objects.values_list("samples", flat=True).get(pk=experiment.problem_id)
    task = get_task(experiment.task)
    sizes = task.batch_sizes(experiment.trials)
    entries = experiment.entries.select_related("setting").order_by("pk")
    failures: dict[Hashable, str] = {}
    if epsilon is not None:
        entries = entries.filter(setting__epsilon=epsilon)
        # A failure at any other epsilon unranks an algorithm at this one too.
        failures = _failures(experiment, sizes)
    measured = {
        e.setting_id: Measured(
            e.label,
            e.setting,
            e.setting.epsilon,
            e.conditions,
            failure=failures.get(_line(e.label, e.conditions)),
        )
        for e in entries
    }
    batches = Batch.objects.filter(setting__in=entries.values("setting"), sample__lt=len(sizes))
    done, owed = add_scores(measured, batches, sizes)
    rows = summarise(
        task, list(measured.values()), samples, experiment.headings, experiment.privacy_target
    )
    total = len(measured) * experiment.trials
    return Progress(
        status_of(experiment, done, owed), done, total, rows, owed == {Batch.State.DEFERRED}
    )


def add_scores(
    measured: Mapping[int, Measured], batches: QuerySet[Batch], sizes: Sequence[int]
) -> tuple[int, set[str]]:
    """By setting. Returns the number of trials, and the states of the batches that are owed."""
    done = 0
    owed = set()
    for batch in batches.values_list(
        "setting", "sample", "state", "scored", "scores", "versions", "failure", named=True
    ):
        setting, runs = measured[batch.setting], sizes[batch.sample]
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


def _failures(experiment: Experiment, sizes: list[int]) -> dict[Hashable, str]:
    failed = Batch.objects.filter(
        setting__entries__experiment=experiment, state=Batch.State.FAILED, sample__lt=len(sizes)
    ).values_list(
        "setting__entries__label", "setting__entries__conditions", "sample", "scored", "failure"
    )
    return {
        _line(label, conditions): why
        for label, conditions, sample, scored, why in failed
        if scored < sizes[sample]
    }


def _line(label: str, conditions: Conditions) -> Hashable:
    return label, frozenset(conditions.items())
