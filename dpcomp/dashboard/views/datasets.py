"""A dataset's page: how it was read, and the form that evaluates it."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.figures.counts import is_merged, true_figure
from dpcomp.dashboard.forms import BinningForm, EvaluationForm, initial_from
from dpcomp.errors import InputError
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.experiments.submit import delete_dataset
from dpcomp.jobs.ranges import bin_data, plan_ranges
from dpcomp.tables.histogram import Histogram

_EXPERIMENTS_LISTED = 50


@require_safe
def show(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = _visible(request, pk)
    if not dataset.is_open_to(request.user):
        return _page(request, dataset, None)
    assert isinstance(request.user, User)
    like = request.GET.get("like", "")
    earlier = dataset.experiments.filter(pk=like[:18]).first() if like.isdecimal() else None
    initial = initial_from(earlier) if earlier else {}
    return _page(request, dataset, EvaluationForm(dataset, request.user, initial=initial))


@login_required
def evaluate(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = _open(request, pk)
    if request.method != "POST":
        return redirect(dataset)
    assert isinstance(request.user, User)
    form = EvaluationForm(dataset, request.user, request.POST, request.FILES)
    if form.is_valid():
        try:
            job = plan_ranges(dataset.open(), form.options(), form.chosen_workload())
            return redirect(submit_ranges(job, dataset, request.user, form.chosen_file))
        except InputError as error:
            form.refuse(error)
    return _page(request, dataset, form, status=400)


@require_safe
@login_required
def histogram(request: HttpRequest, pk: int) -> HttpResponse:
    """What the form's present values would count."""
    dataset = _open(request, pk)
    form = BinningForm(dataset, request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            binned = bin_data(dataset.open(), form.options())
        except InputError as error:
            form.refuse(error)
        else:
            counts, axes = binned.histogram.counts, binned.histogram.axes
            context |= {
                "binned": binned,
                "records": counts.sum(),
                "is_merged": is_merged(axes),
                "figure": true_figure(axes, counts.astype(float)),
            }
    return render(request, "dataset/histogram.html", context)


@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk, owner=request.user)
    if request.method != "POST":
        return render(request, "dataset/delete.html", {"dataset": dataset})
    delete_dataset(dataset)
    return redirect("home")


def _visible(request: HttpRequest, pk: int) -> Dataset:
    return get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)


def _open(request: HttpRequest, pk: int) -> Dataset:
    dataset = _visible(request, pk)
    if not dataset.is_open_to(request.user):
        raise PermissionDenied
    return dataset


def _page(
    request: HttpRequest, dataset: Dataset, form: EvaluationForm | None, status: int = 200
) -> HttpResponse:
    is_owner = dataset.owner == request.user
    # Others see what was counted, but not the records themselves.
    data = dataset.open() if is_owner else None
    context = {
        "dataset": dataset,
        "form": form,
        "is_owner": is_owner,
        "first_rows": [] if data is None or isinstance(data, Histogram) else data.preview(5),
        "experiments": dataset.experiments.order_by("-pk")[:_EXPERIMENTS_LISTED],
    }
    return render(request, "dataset/page.html", context, status=status)
