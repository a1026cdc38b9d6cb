"""One trial's release beside the true data, and its error query by query."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import push_url

from dpcomp.algorithms import registry
from dpcomp.algorithms.noise import Floats, Ints
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.dashboard.figures.counts import is_merged, release_figures
from dpcomp.dashboard.figures.errors import error_figure
from dpcomp.dashboard.replay import Replay, number_in, replay_trial
from dpcomp.dashboard.views.common import csv_response, public_experiment
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import axes_of
from dpcomp.tables.histogram import Axis

_LANDMARKS = {"Best": 0, "Median": 0.5, "95th percentile": 0.95, "Worst": 1}


@require_safe
def show(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = public_experiment(pk)
    context = {"experiment": experiment} | release_context(experiment, request.GET.dict())
    response = render(request, "experiment/release.html", context)
    return push_url(response, f"{experiment.get_absolute_url()}?{request.GET.urlencode(':')}")


def release_context(experiment: Experiment, asked: Mapping[str, str]) -> dict[str, Any]:
    try:
        replay = replay_trial(experiment, asked)
        number = number_in(asked, "query", len(replay.queries))
    except InputError as error:
        return {"release_error": str(error)}
    axes, order = axes_of(experiment), replay.by_error
    chosen = None if number is None else number - 1
    ends = None if chosen is None else (replay.queries.lo[chosen], replay.queries.hi[chosen])
    return {
        "replay": replay,
        "about": registry.resolve(RangeProblem.task_name, replay.label),
        "is_merged": is_merged(axes),
        "count_figures": release_figures(axes, replay.truth, replay.estimate, replay.label, ends),
        "error_figure": error_figure(replay, chosen),
        "query": None if chosen is None else _query_facts(replay, axes, chosen),
        "landmarks": {
            name: replay.link(query=int(order[round(share * (len(order) - 1))]) + 1)
            for name, share in _LANDMARKS.items()
        },
        "next_trial": replay.link(
            trial=replay.trial % experiment.trials + 1, **({"query": number} if number else {})
        ),
    }


def _query_facts(replay: Replay, axes: Sequence[Axis], index: int) -> dict[str, Any]:
    ends = zip(axes, replay.queries.lo[index], replay.queries.hi[index], strict=True)
    truth, error = float(replay.answers[index]), float(replay.errors[index])
    return {
        "number": index + 1,
        "spans": [(axis.name, *axis.span(first, last).tolist()) for axis, first, last in ends],
        "truth": round(truth),
        "released": truth + error,
        "error": abs(error),
    }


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
    experiment = public_experiment(pk)
    try:
        return axes_of(experiment), replay_trial(experiment, request.GET.dict())
    except InputError as error:
        raise Http404(str(error)) from error


def _rows(
    axes: Sequence[Axis], lo: Ints, hi: Ints, truth: Floats, released: Floats
) -> list[dict[str, float]]:
    columns: dict[str, Any] = {}
    for index, axis in enumerate(axes):
        columns[f"from{index}"], columns[f"to{index}"] = axis.span(lo[:, index], hi[:, index])
    columns |= {"true": truth.astype(np.int64), "simulated_release": released}
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]
