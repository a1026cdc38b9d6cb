"""An experiment's page: its figures and tables, filling in as trials finish."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dpcomp.dashboard.boards import board_of
from dpcomp.dashboard.views.common import visible_experiment
from dpcomp.experiments.downloads import bundle_response, results_response
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.pools import live_workers


@require_safe
def show(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk)
    if experiment.lead_id:
        return redirect(experiment)
    board = board_of(experiment.task)
    context = _results(experiment) | {
        "command": board.command(experiment, experiment.overrides_for(request.user)),
        "notes": experiment.notes_for(request.user),
    }
    if "algorithm" in request.GET:
        context |= board.release_panel(experiment, request.GET.dict())
    return render(request, f"{board.folder}/page.html", context)


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, lead=None)
    return render(request, f"{board_of(experiment.task).folder}/update.html", _results(experiment))


@require_safe
def results_csv(request: HttpRequest, pk: int) -> HttpResponse:
    return results_response(visible_experiment(request, pk))


@require_safe
def bundle(request: HttpRequest, pk: int) -> HttpResponse:
    return bundle_response(visible_experiment(request, pk, lead=None), request.user)


def _results(experiment: Experiment) -> dict[str, Any]:
    context = board_of(experiment.task).results(experiment)
    has_no_worker = context["progress"].is_live and not live_workers()
    return context | {"experiment": experiment, "has_no_worker": has_no_worker}
