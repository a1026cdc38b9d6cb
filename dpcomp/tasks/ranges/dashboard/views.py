"""What one trial released, as files."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dpcomp.dashboard.views.common import or_not_found
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.finding import visible_experiment
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.dashboard.replay import Replay, replay_trial
from dpcomp.tasks.ranges.stored import axes_of


@require_safe
def cells_csv(request: HttpRequest, pk: int) -> HttpResponse:
    axes, replay = _downloadable(request, pk)
    cells = np.indices(replay.truth.shape).reshape(len(axes), -1).T
    rows = _rows(axes, cells, cells, replay.truth.ravel(), replay.estimate.ravel())
    return csv_response(rows, "simulated-release-do-not-publish.csv")


@require_safe
def queries_csv(request: HttpRequest, pk: int) -> HttpResponse:
    axes, replay = _downloadable(request, pk)
    queries, answers = replay.queries, replay.answers
    rows = _rows(axes, queries.lo, queries.hi, answers, answers + replay.errors)
    return csv_response(rows, "simulated-answers-do-not-publish.csv")


def _downloadable(request: HttpRequest, pk: int) -> tuple[Sequence[Axis], Replay]:
    experiment = visible_experiment(request, pk, task="ranges")
    with or_not_found():
        return axes_of(experiment), replay_trial(experiment, request.GET.dict())


def _rows(
    axes: Sequence[Axis], lo: Ints, hi: Ints, truth: Floats, released: Floats
) -> list[dict[str, Any]]:
    columns: dict[str, Any] = {}
    for index, axis in enumerate(axes):
        columns[f"from{index}"], columns[f"to{index}"] = map(
            axis.shown, axis.span(lo[:, index], hi[:, index])
        )
    columns |= {"true": truth.astype(np.int64).tolist(), "simulated_release": released.tolist()}
    values = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]
