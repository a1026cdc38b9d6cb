"""Queueing what a view lacks, and the findings drawn from all views."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit
from dpcomp.dashboard.views.common import refusal
from dpcomp.dashboard.views.explorer import complaint, scene_context, with_data_left
from dpcomp.errors import InputError
from dpcomp.explorer.address import NothingStoredError
from dpcomp.explorer.explorers import explorer_of
from dpcomp.tasks.ranges.explorer.choices import RANGES
from dpcomp.tasks.ranges.explorer.exploration import RangeExploration, workload_menu
from dpcomp.tasks.ranges.explorer.findings import Findings
from dpcomp.tasks.ranges.explorer.missing_trials import stop_filling
from dpcomp.tasks.ranges.explorer.view import read_view

# Merely looking queues no more than this. Longer work waits for a click.
_UNASKED_SECONDS = 120


@require_POST
@login_required
@Limit("compute", costly=True)
def queue(request: HttpRequest) -> HttpResponse:
    owner, action, notice = signed_in(request), request.POST.get("action"), None
    try:
        exploration = RangeExploration(read_view(request.GET.dict(), owner))
    except InputError as error:
        return complaint(error)
    try:
        if action == "stop":
            stop_filling(owner)
        elif action == "settle":
            exploration.settle(owner)
        elif action == "compute":
            exploration.compute(owner)
        else:
            exploration.compute(owner, _UNASKED_SECONDS)
    except InputError as error:
        notice = error
    return render(request, "explorer/scene.html", scene_context(request) | {"notice": notice})


@require_safe
@Limit(costly=True)
def findings(request: HttpRequest) -> HttpResponse:
    tasks = explorer_of(RANGES).sections
    try:
        view, replaced = with_data_left(read_view, request)
    except NothingStoredError as error:
        return render(request, "ranges/findings.html", {"nothing": error, "tasks": tasks})
    except InputError as error:
        return refusal(request, error, reverse("findings"))
    context = {
        "view": view,
        "lacking": [*replaced, *view.notes],
        "tasks": tasks,
        "workloads": workload_menu(view),
    }
    return render(request, "ranges/findings.html", context | Findings(view).all())
