"""An experiment's state and figures, from the batches stored so far."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dpcomp.bench.results import Measured, Row, summarise
from dpcomp.bench.task import Conditions, get_task
from dpcomp.experiments.models import Batch, Experiment, Problem

Status = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Progress:
    status: Status
    trials_done: int
    trials_total: int
    results: list[Row]

    @property
    def is_live(self) -> bool:
        return self.status in ("queued", "running")


def combined(parts: Sequence[Progress]) -> Progress:
    """The state of an experiment with its companions. The results are the first one's."""
    done = sum(part.trials_done for part in parts)
    status = parts[0].status
    if status != "queued" and any(part.is_live for part in parts):
        status = "running"
    elif any(part.status == "cancelled" for part in parts):
        status = "cancelled"
    return Progress(status, done, sum(part.trials_total for part in parts), parts[0].results)


def progress_of(experiment: Experiment, epsilon: float | None = None) -> Progress:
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

    rows = summarise(task, list(measured.values()), samples, experiment.headings)
    total = len(measured) * experiment.trials
    return Progress(status_of(experiment, done, owed), done, total, rows)


def status_of(experiment: Experiment, trials_done: int, owed: Collection[str]) -> Status:
    """`owed` holds the states of the batches that it still waits for."""
    if not owed:
        return "done" if trials_done else "failed"
    if experiment.cancelled:
        return "cancelled"
    return "running" if trials_done or Batch.State.RUNNING in owed else "queued"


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
