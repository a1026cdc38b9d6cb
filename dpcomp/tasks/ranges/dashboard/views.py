"""What one trial released, as files."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from dpcomp.accounts.limits import Limit
from dpcomp.dashboard.views.common import or_not_found
from dpcomp.experiments.downloads import lines_response
from dpcomp.experiments.finding import visible_experiment
from dpcomp.export import slices
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.dashboard.replay import Replay, replay_trial
from dpcomp.tasks.ranges.stored import axes_of


@require_safe
@Limit("previews", costly=True)
def cells_csv(request: HttpRequest, pk: int) -> HttpResponseBase:
    axes, replay = _downloadable(request, pk)
    cells = np.indices(replay.truth.shape).reshape(len(axes), -1).T
    lines = _lines(axes, cells, cells, replay.truth.ravel(), replay.estimate.ravel())
    return lines_response(lines, "simulated-release-do-not-publish.csv")


@require_safe
@Limit("previews", costly=True)
def queries_csv(request: HttpRequest, pk: int) -> HttpResponseBase:
    axes, replay = _downloadable(request, pk)
    queries, answers = replay.queries, replay.answers
    lines = _lines(axes, queries.lo, queries.hi, answers, answers + replay.errors)
    return lines_response(lines, "simulated-answers-do-not-publish.csv")


def _downloadable(request: HttpRequest, pk: int) -> tuple[Sequence[Axis], Replay]:
    experiment = visible_experiment(request, pk, task="ranges")
    with or_not_found():
        return axes_of(experiment), replay_trial(experiment, request.GET.dict())


def _lines(
    axes: Sequence[Axis], lo: Ints, hi: Ints, truth: Floats, released: Floats
) -> Iterator[Sequence[object]]:
    names = [f"{end}{index}" for index in range(len(axes)) for end in ("from", "to")]
    yield [*names, "true", "simulated_release"]
    spans = [(axis, axis.span(lo[:, index], hi[:, index])) for index, axis in enumerate(axes)]
    for part in slices(len(truth)):
        ends = (axis.shown(end[part]) for axis, span in spans for end in span)
        counts = truth[part].astype(np.int64).tolist(), released[part].tolist()
        yield from zip(*ends, *counts, strict=True)
