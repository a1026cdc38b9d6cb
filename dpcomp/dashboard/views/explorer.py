"""The explorer: three linked figures over all stored results, and the findings drawn from them."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_safe
from django_htmx.http import HTMX_STOP_POLLING, push_url, reswap, retarget

from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.catalog.models import Viewer
from dpcomp.dashboard.figures.panels import scene_figures
from dpcomp.dashboard.links import view_query
from dpcomp.dashboard.views.common import refusal
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.finding import visible_experiment
from dpcomp.explorer.address import Asked, HeldDataGoneError, NothingStoredError
from dpcomp.explorer.controls import single_choice
from dpcomp.explorer.explorers import (
    Exploration,
    explore,
    explorer_of,
    section_titles,
)
from dpcomp.explorer.scene import Scene

_Read = TypeVar("_Read")


@require_safe
@Limit(costly=True)
def show(request: HttpRequest) -> HttpResponse:
    try:
        context = _whole(request)
    except NothingStoredError as error:
        return render(request, "explorer/page.html", {"nothing": error, "tasks": section_titles()})
    except InputError as error:
        return refusal(request, error, reverse("explorer"))
    return render(request, "explorer/page.html", context)


@require_safe
@Limit(costly=True)
def change(request: HttpRequest) -> HttpResponse:
    """The controls and the figures, for another address."""
    try:
        context = _whole(request)
    except InputError as error:
        return complaint(error)
    response = render(request, "explorer/view.html", context)
    return push_url(response, f"{reverse('explorer')}?{context['query']}")


@require_safe
@Limit(costly=True)
def scene(request: HttpRequest) -> HttpResponse:
    """The figures alone, while results arrive."""
    try:
        return render(request, "explorer/scene.html", scene_context(request))
    except InputError as error:
        return complaint(error, HTMX_STOP_POLLING)


@require_safe
@Limit(costly=True)
def as_csv(request: HttpRequest) -> HttpResponseBase:
    try:
        return csv_response(explore(request.GET.dict(), request.user).scene.rows(), "explorer.csv")
    except InputError as error:
        return refusal(request, error, reverse("explorer"))


@require_safe
@unlimited
def of_experiment(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, lead=None)
    if not (explorer := explorer_of(experiment.task)).can_show(experiment):
        raise Http404("The explorer cannot show this experiment.")
    return redirect(f"{reverse('explorer')}?{view_query(explorer.address_of(experiment))}")


def with_data_left(
    read: Callable[[Asked, Viewer], _Read], request: HttpRequest
) -> tuple[_Read, list[str]]:
    """A page outlives the dataset that its address holds, and says that it shows another."""
    asked = request.GET.dict()
    try:
        return read(asked, request.user), []
    except HeldDataGoneError as error:
        return read(asked | {"data": ""}, request.user), [f"{error} Another is held in its place."]


def _whole(request: HttpRequest) -> dict[str, Any]:
    exploration, replaced = with_data_left(explore, request)
    controls, scene = exploration.controls(), exploration.scene
    controls["menus"].insert(0, single_choice(scene.address, "task", "Task", section_titles()))
    lacking = [*replaced, *scene.notes]
    return _results(exploration) | controls | {"may_queue_unasked": True, "lacking": lacking}


def scene_context(request: HttpRequest) -> dict[str, Any]:
    return _results(explore(request.GET.dict(), request.user))


def _results(exploration: Exploration) -> dict[str, Any]:
    scene = exploration.scene
    return exploration.state() | {
        "exploration": exploration,
        "scene": scene,
        "query": view_query(scene.address),
        "figures": scene_figures(scene),
        "ranking": _ranking(scene),
        "reigns": _reigns(scene),
    }


def _ranking(scene: Scene) -> list[dict[str, Any]]:
    rows = []
    for result in scene.ranking:
        row, is_picked = result.row, result.label == scene.address.get("pick")
        whole = (row.get("squared_bias") or 0) + (row.get("variance") or 0)
        bias = scene.metrics["bias"].of(row) if "bias" in scene.metrics else None
        rows.append(
            {
                "result": result,
                "value": scene.metric.of(row),
                "margin": scene.metric.margin_of(row),
                "bias_share": bias**2 / whole if whole and bias is not None else None,
                "is_picked": is_picked,
                "standing": scene.standings.get(result.label),
                "link": view_query(scene.address, pick="" if is_picked else result.label),
            }
        )
    return rows


def _reigns(scene: Scene) -> list[dict[str, Any]]:
    return [
        vars(each) | {"link": view_query(scene.address, **each.places[0].holds, pick=each.label)}
        for each in scene.reigns
    ]


def complaint(error: InputError, status: int = 200) -> HttpResponse:
    """The figures stay as they are."""
    response = HttpResponse(format_html('<p class="caution">{}</p>', error), status=status)
    return reswap(retarget(response, "#complaint"), "innerHTML")
