"""Each setting's figures, kept so that a page reads one row for it however many trials it has."""

import contextlib
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from dpcomp.bench.results import Measured, Row, summarise, units_of
from dpcomp.bench.statistics import margin
from dpcomp.bench.task import get_task, installed_tasks
from dpcomp.catalog.submissions import first_copies
from dpcomp.experiments.models import Batch, Setting
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.explorer.labels import short_label
from dpcomp.explorer.models import Summary
from dpcomp.privacy.targets import Target

_AT_ONCE = 200
# More than a worker finishes between two turns, or pages would be left to catch up.
_IN_A_TURN = 1000
_STARTED = Q(revision__gt=0)
_OUT_OF_DATE = _STARTED & (Q(summary=None) | ~Q(summary__revision=F("revision")))


@dataclass(frozen=True)
class Result:
    setting: int
    problem: str
    label: str
    epsilon: float | None
    trials: int
    row: Row
    """As an experiment reports it. Empty until there is a trial or a failure."""

    @property
    def unranked(self) -> str | None:
        return self.row.get("unranked")


def results_of(task: str, settings: QuerySet[Setting]) -> list[Result]:
    """Oldest first, so that an algorithm's newest version comes last."""
    found = read(
        settings, "pk", "problem", "algorithm", "epsilon", "summary__trials", "summary__row"
    )
    firsts = first_copies()
    results = []
    for setting, problem, algorithm, epsilon, trials, row in found:
        label = short_label(task, firsts.get(algorithm, algorithm))
        results.append(Result(setting, problem, label, epsilon, trials or 0, row or {}))
    return results


def read(settings: QuerySet[Setting], *fields: str) -> list[tuple[Any, ...]]:
    """Fields of settings and of their summaries, which are first brought up to date.

    A setting has no summary before its first outcome.
    """
    refresh(settings.filter(_OUT_OF_DATE).values_list("pk", flat=True))
    return list(settings.order_by("pk").values_list(*fields))


def refresh_some(*, briefly: bool = False) -> bool:
    """Finished settings, so that pages need not do it. Returns whether there was anything."""
    owed = Batch.objects.filter(setting=OuterRef("pk"), state__in=UNFINISHED)
    known = Setting.objects.filter(problem__task__in=list(installed_tasks()))
    finished = known.filter(_OUT_OF_DATE, ~Exists(owed))
    stale = list(finished.values_list("pk", flat=True)[: _AT_ONCE if briefly else _IN_A_TURN])
    refresh(stale)
    return bool(stale)


def refresh(settings: Iterable[int]) -> None:
    remaining = iter(sorted(settings))
    while some := list(itertools.islice(remaining, _AT_ONCE)):
        summaries = _summarise(some)
        # A dataset may have been deleted meanwhile. The others are then done by the next reader.
        with contextlib.suppress(IntegrityError), transaction.atomic():
            Summary.objects.bulk_create(
                summaries,
                update_conflicts=True,
                unique_fields=["setting"],
                update_fields=["revision", "trials", "score", "margin", "row"],
            )


def _summarise(keys: Sequence[int]) -> list[Summary]:
    # Revisions are read before batches, so a summary never claims to be newer than it is.
    facts = Setting.objects.filter(pk__in=keys).order_by("pk")
    settings = list(facts.annotate(task=F("problem__task"), samples=F("problem__samples")))
    measured = {each.pk: Measured(each.algorithm, each, each.epsilon) for each in settings}
    for setting, sample, state, scores, versions, failure in Batch.objects.filter(
        setting__in=list(measured)
    ).values_list("setting", "sample", "state", "scores", "versions", "failure"):
        if scores:
            arrays = {name: np.array(values, float) for name, values in scores.items()}
            measured[setting].batches[sample] = arrays
            measured[setting].versions.add(versions)
        if state == Batch.State.FAILED:
            measured[setting].failure = failure
    return [_summary(each, measured[each.pk], each.task, each.samples) for each in settings]


def _summary(setting: Setting, measured: Measured, task_name: str, samples: int | None) -> Summary:
    task = get_task(task_name)
    row = next(iter(summarise(task, [measured], samples, target=Target(**setting.target))), {})
    summary = Summary(
        setting=setting, revision=setting.revision, trials=row.get("trials", 0), row=row
    )
    if row and not row["unranked"]:
        for name in set(row).intersection(*measured.batches.values()) - {"cpu_seconds"}:
            row[f"{name}_margin"] = margin(units_of(measured, name, samples))
        summary.score, summary.margin = (row[f"{task.ranked_by}_{x}"] for x in ("mean", "margin"))
        if row.get("squared_bias") is not None:
            row["squared_bias_margin"] = margin(_squared_biases(measured))
    return summary


def _squared_biases(measured: Measured) -> dict[int, float]:
    """One estimate from each batch that has a pair of runs."""
    return {
        sample: float(scores["overlap"].sum() / pairs)
        for sample, scores in measured.batches.items()
        if (pairs := scores["earlier_runs"].sum())
    }
