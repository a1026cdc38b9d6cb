"""What one trial released, as a panel and as files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import push_url

from dpcomp.algorithms.noise import Floats, Ints
from dpcomp.dashboard.boards import BOARDS
from dpcomp.dashboard.published import replay_table
from dpcomp.dashboard.replay import Replay, replay_trial
from dpcomp.dashboard.views.common import visible_experiment
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.ranges import axes_of
from dpcomp.tables.histogram import Axis
from dpcomp.tables.names import distinct_names


@require_safe
def show(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, lead=None, task__in=BOARDS)
    context = BOARDS[experiment.task].release_panel(experiment, request.GET.dict())
    response = render(
        request, f"{experiment.task}/release.html", {"experiment": experiment} | context
    )
    # Back should not stop at a panel that opened by itself.
    if "unasked" in request.GET:
        return response
    return push_url(response, f"{experiment.get_absolute_url()}?{request.GET.urlencode(':')}")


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


@require_safe
def table_csv(request: HttpRequest, pk: int) -> HttpResponse:
    with _found():
        table = replay_table(
            visible_experiment(request, pk, lead=None, task="ensembles"), request.GET.dict()
        )
    rows = table.rows(np.arange(table.published.cut.cells))
    header = [*table.attributes, *(f"simulated count of {name}" for name in table.classes)]
    names = distinct_names(header)
    named = [dict(zip(names, row, strict=True)) for row in rows]
    return csv_response(named, "simulated-table-do-not-publish.csv")


def _downloadable(request: HttpRequest, pk: int) -> tuple[Sequence[Axis], Replay]:
    experiment = visible_experiment(request, pk, task="ranges")
    with _found():
        return axes_of(experiment), replay_trial(experiment, request.GET.dict())


@contextmanager
def _found() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Http404(str(error)) from error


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
