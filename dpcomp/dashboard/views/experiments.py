"""An experiment's page: its figures and tables, filling in as trials finish."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from django_htmx.http import push_url

from dpcomp.accounts.limits import Limit
from dpcomp.dashboard.pages import pages_of
from dpcomp.dashboard.paper.sheets import Frontier
from dpcomp.dashboard.views.common import print_response
from dpcomp.experiments.control import wake_experiment
from dpcomp.experiments.downloads import bundle_response, results_response
from dpcomp.experiments.finding import names_huge_experiment, visible_experiment
from dpcomp.experiments.models import Experiment, load_problem
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.worker_status import live_workers
from dpcomp.explorer.explorers import explorer_of
from dpcomp.released import DEFAULT_TASK, TAKEN_COMMANDS, command_of
from dpcomp.spelling import command_line


@require_safe
@Limit(costly=lambda request: "algorithm" in request.GET or names_huge_experiment(request))
def show(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk)
    if experiment.lead_id:
        return redirect(experiment)
    pages, overrides = pages_of(experiment.task), experiment.overrides_for(request.user)
    options = pages.changed_options(experiment) | overrides
    task = experiment.task
    if task in TAKEN_COMMANDS:
        task, options = DEFAULT_TASK, options | {"task": task}
    context = _results(experiment) | {
        "command": command_line(command_of(task), experiment.dataset.source, options),
        "notes": experiment.notes_for(request.user),
        "is_explorable": explorer_of(experiment.task).can_show(experiment),
    }
    if "algorithm" in request.GET:
        context |= pages.release_panel(experiment, request.GET.dict())
    return render(request, f"{pages.folder}/page.html", context)


@require_safe
@Limit("previews", costly=True)
def release(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, lead=None)
    pages = pages_of(experiment.task)
    context = {"experiment": experiment} | pages.release_panel(experiment, request.GET.dict())
    response = render(request, f"{pages.folder}/release.html", context)
    # Back should not stop at a panel that opened by itself.
    if "unasked" in request.GET:
        return response
    return push_url(response, f"{experiment.get_absolute_url()}?{request.GET.urlencode(':')}")


@require_safe
@Limit(costly=names_huge_experiment)
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, lead=None)
    return render(request, f"{pages_of(experiment.task).folder}/update.html", _results(experiment))


@require_safe
@Limit(costly=True)
def results_csv(request: HttpRequest, pk: int) -> HttpResponseBase:
    return results_response(visible_experiment(request, pk))


@require_safe
@Limit("previews", costly=True)
def for_print(request: HttpRequest, pk: int, kind: str) -> HttpResponseBase:
    wake_experiment(experiment := visible_experiment(request, pk))
    conditions = experiment.entries.values_list("conditions", flat=True).first() or {}
    rows, task = (
        progress_of(experiment).abridged().results,
        load_problem(experiment.problem_id).task,
    )
    sheet = Frontier(rows, task, experiment.privacy_target, list(conditions))
    return print_response(sheet, f"experiment-{pk}", kind)


@require_safe
@Limit("previews", costly=True)
def bundle(request: HttpRequest, pk: int) -> HttpResponseBase:
    return bundle_response(visible_experiment(request, pk, lead=None), request.user)


def _results(experiment: Experiment) -> dict[str, Any]:
    wake_experiment(experiment)
    context = (pages := pages_of(experiment.task)).results(experiment)
    context["real_release"] = pages.real_release(experiment, context["progress"])
    has_no_worker = context["progress"].is_live and not live_workers()
    return context | {"experiment": experiment, "has_no_worker": has_no_worker}
