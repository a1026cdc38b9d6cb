"""The explorer: three linked figures over all stored results, and the findings drawn from them."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HTMX_STOP_POLLING, push_url, reswap, retarget

from dpcomp.accounts.access import signed_in
from dpcomp.catalog.models import Viewer
from dpcomp.dashboard.controls import TASKS, labelled_controls, question_menus, range_controls
from dpcomp.dashboard.figures.panels import scene_figures
from dpcomp.dashboard.links import view_query
from dpcomp.dashboard.views.common import refusal, visible_experiment
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.pools import live_workers
from dpcomp.explorer.findings import Findings
from dpcomp.explorer.gaps import stop_filling
from dpcomp.explorer.labels import RANGES
from dpcomp.explorer.looks import Look, address_of, look_at
from dpcomp.explorer.metrics import METRICS
from dpcomp.explorer.range_scene import RangeLook
from dpcomp.explorer.scene import Scene
from dpcomp.explorer.view import (
    RANGE_TASKS,
    Asked,
    HeldDataGoneError,
    NothingStoredError,
    read_view,
)

# Merely looking queues no more than this. Longer work waits for a click.
_UNASKED_SECONDS = 120

_Read = TypeVar("_Read")


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    try:
        context = _whole(request)
    except NothingStoredError as error:
        return render(request, "explorer/page.html", {"nothing": error, "tasks": TASKS})
    except InputError as error:
        return refusal(request, error, reverse("explorer"))
    return render(request, "explorer/page.html", context)


@require_safe
def change(request: HttpRequest) -> HttpResponse:
    """The controls and the figures, for another address."""
    try:
        context = _whole(request)
    except InputError as error:
        return _complaint(error)
    response = render(request, "explorer/view.html", context)
    return push_url(response, f"{reverse('explorer')}?{context['query']}")


@require_safe
def scene(request: HttpRequest) -> HttpResponse:
    """The figures alone, while results arrive."""
    try:
        return render(request, "explorer/scene.html", _results(_look(request)))
    except InputError as error:
        return _complaint(error, HTMX_STOP_POLLING)


@require_POST
@login_required
def queue(request: HttpRequest) -> HttpResponse:
    owner, action, notice = signed_in(request), request.POST.get("action"), None
    try:
        look = RangeLook(read_view(request.GET.dict(), owner))
    except InputError as error:
        return _complaint(error)
    try:
        if action == "stop":
            stop_filling(owner)
        elif action == "settle":
            look.settle(owner)
        elif action == "compute":
            look.compute(owner)
        else:
            look.compute(owner, _UNASKED_SECONDS)
    except InputError as error:
        notice = error
    context = _results(_look(request)) | {"notice": notice}
    return render(request, "explorer/scene.html", context)


@require_safe
def as_csv(request: HttpRequest) -> HttpResponse:
    try:
        return csv_response(_look(request).scene.rows(), "explorer.csv")
    except InputError as error:
        return refusal(request, error, reverse("explorer"))


@require_safe
def of_experiment(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(
        request, pk, lead=None, task__in=["ranges", "ensembles", "resampling"]
    )
    return redirect(f"{reverse('explorer')}?{view_query(address_of(experiment))}")


@require_safe
def findings(request: HttpRequest) -> HttpResponse:
    tasks = {name: TASKS[name] for name in RANGE_TASKS}
    try:
        view, replaced = _with_data_left(read_view, request)
    except NothingStoredError as error:
        return render(request, "explorer/findings.html", {"nothing": error, "tasks": tasks})
    except InputError as error:
        return refusal(request, error, reverse("findings"))
    context = {
        "view": view,
        "lacking": [*replaced, *view.notes],
        "tasks": tasks,
        "workloads": question_menus(view)[1],
    }
    return render(request, "explorer/findings.html", context | Findings(view).all())


def _look(request: HttpRequest) -> Look:
    return look_at(request.GET.dict(), request.user)


def _with_data_left(
    read: Callable[[Asked, Viewer], _Read], request: HttpRequest
) -> tuple[_Read, list[str]]:
    """A page outlives the dataset that its address holds, and says that it shows another."""
    asked = request.GET.dict()
    try:
        return read(asked, request.user), []
    except HeldDataGoneError as error:
        return read(asked | {"data": ""}, request.user), [f"{error} Another is held in its place."]


def _whole(request: HttpRequest) -> dict[str, Any]:
    look, replaced = _with_data_left(look_at, request)
    controls = range_controls(look) if isinstance(look, RangeLook) else labelled_controls(look)
    return (
        _results(look)
        | controls
        | {"may_queue_unasked": True, "lacking": [*replaced, *look.scene.notes]}
    )


def _results(look: Look) -> dict[str, Any]:
    context = {
        "look": look,
        "scene": look.scene,
        "query": view_query(look.scene.address),
        "figures": scene_figures(look.scene),
        "ranking": _ranking(look.scene),
        "reigns": _reigns(look.scene),
    }
    if not isinstance(look, RangeLook):
        return context
    backlog = look.backlog()
    has_no_worker = backlog.is_live and not live_workers()
    return context | {"view": look.view, "backlog": backlog, "has_no_worker": has_no_worker}


def _ranking(scene: Scene) -> list[dict[str, Any]]:
    rows = []
    for result in scene.ranking:
        row, is_picked = result.row, result.label == scene.address.get("pick")
        whole = (row.get("squared_bias") or 0) + (row.get("variance") or 0)
        bias = METRICS[RANGES]["bias"].of(row)
        rows.append(
            {
                "result": result,
                "value": scene.metric.of(row),
                "margin": scene.metric.margin_of(row),
                "bias_share": bias**2 / whole if whole and bias is not None else None,
                "is_picked": is_picked,
                "link": view_query(scene.address, pick="" if is_picked else result.label),
            }
        )
    return rows


def _reigns(scene: Scene) -> list[dict[str, Any]]:
    return [
        vars(each) | {"link": view_query(scene.address, **each.places[0].holds, pick=each.label)}
        for each in scene.reigns
    ]


def _complaint(error: InputError, status: int = 200) -> HttpResponse:
    """The figures stay as they are."""
    response = HttpResponse(format_html('<p class="caution">{}</p>', error), status=status)
    return reswap(retarget(response, "#complaint"), "innerHTML")
