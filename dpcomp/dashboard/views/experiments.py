"""An experiment's page: the frontier and its tables, filling in as trials finish."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dpcomp.dashboard import ranking
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.links import equivalent_command
from dpcomp.dashboard.views.common import csv_response, public_experiment
from dpcomp.dashboard.views.releases import release_context
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.queue import live_workers
from dpcomp.experiments.ranges import problem_of


@require_safe
def show(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = public_experiment(pk)
    context = _results(experiment) | {"command": equivalent_command(experiment)}
    if "algorithm" in request.GET:
        context |= release_context(experiment, request.GET.dict())
    return render(request, "experiment/page.html", context)


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "experiment/update.html", _results(public_experiment(pk)))


@require_safe
def results_csv(request: HttpRequest, pk: int) -> HttpResponse:
    return csv_response(progress_of(public_experiment(pk)).results, f"experiment-{pk}.csv")


def _results(experiment: Experiment) -> dict[str, Any]:
    state, problem = progress_of(experiment), problem_of(experiment)
    epsilons = sorted({row["epsilon"] for row in state.results})
    lines = ranking.lines(state.results, epsilons)
    return {
        "experiment": experiment,
        "records": problem.records,
        "queries": len(problem.workload),
        "progress": state,
        "has_no_worker": state.is_live and not live_workers(),
        "frontier": frontier_figure(state.results),
        "epsilons": epsilons,
        "contests": ranking.contests(state.results),
        "lines": lines,
        "has_public": any(line.public for line in lines),
    }
