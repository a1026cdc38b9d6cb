"""A dataset's page: how it was read, and the form that evaluates it."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dpcomp.accounts.access import own_unless_gone, signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.figures.counts import is_merged, true_figure
from dpcomp.dashboard.forms.histogram import BinningForm
from dpcomp.dashboard.forms.options import OptionsForm, Tab
from dpcomp.dashboard.forms.upload import ReadingForm
from dpcomp.dashboard.pages import tabs_for
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import dataset_response
from dpcomp.experiments.finding import dataset_to_evaluate, visible_dataset
from dpcomp.experiments.overview import listed_experiments
from dpcomp.experiments.publishing import change_reading
from dpcomp.experiments.submit import delete_dataset
from dpcomp.released import DEFAULT_TASK, TASK_WITH_A_TARGET
from dpcomp.tables.histogram import Histogram

_EXPERIMENTS_LISTED = 50


@require_safe
@Limit(costly=lambda request: request.user.is_authenticated)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = visible_dataset(request, pk)
    if not dataset.is_open_to(request.user):
        return _page(request, dataset, None)
    return _page(request, dataset, _opened_form(request, dataset))


@login_required
@Limit("compute", costly=True)
def evaluate(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = dataset_to_evaluate(request, pk)
    if request.method != "POST":
        return redirect(dataset)
    task = request.POST.get("task", "")
    form = _form(request, dataset, task, data=request.POST, files=request.FILES)
    if started := form.attempt(form.submit):
        return redirect(started)
    return _page(request, dataset, form, status=400)


@require_POST
@login_required
@Limit("uploads", costly=True)
def read(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(signed_in(request).datasets, pk=pk)
    reading = ReadingForm(request.POST, stored=dataset)
    task = request.GET.get("task", "")
    if reading.is_valid():
        try:
            if change_reading(dataset, reading.cleaned_data):
                messages.info(request, "Its columns have other names now, so it is private again.")
            return redirect(f"{dataset.get_absolute_url()}?{urlencode({'task': task})}")
        except InputError as error:
            reading.refuse(error)
    return _page(request, dataset, _form(request, dataset, task), 400, reading)


@require_safe
@Limit("previews", costly=True)
def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    return dataset_response(visible_dataset(request, pk), request.user)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@Limit("previews", costly=True)
def histogram(request: HttpRequest, pk: int) -> HttpResponse:
    """What the form's present values would count."""
    dataset = dataset_to_evaluate(request, pk)
    form = BinningForm(
        get_task(DEFAULT_TASK), dataset, signed_in(request), request.POST or request.GET
    )
    context: dict[str, Any] = {"form": form}
    if binned := form.attempt(form.binned):
        counts, axes = binned.histogram.counts, binned.histogram.axes
        figure = true_figure(axes, counts.astype(float))
        context |= {"binned": binned, "records": counts.sum(), "figure": figure}
        context["is_merged"] = is_merged(axes)
    return render(request, "histogram/counts.html", context)


@login_required
@unlimited
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    if dataset := own_unless_gone(request, Dataset, pk):
        if request.method != "POST":
            using = set(dataset.benchmark_cases.values_list("benchmark__name", flat=True))
            context = {"dataset": dataset, "benchmarks": sorted(using)}
            return render(request, "dataset/delete.html", context)
        delete_dataset(dataset)
    messages.success(request, "The dataset is deleted, with its experiments.")
    return redirect("home")


def _opened_form(request: HttpRequest, dataset: Dataset) -> OptionsForm:
    """With the options of the earlier experiment or question that the address names."""
    like, example = request.GET.get("like", ""), dataset.table_example
    usual = [*example.tasks, TASK_WITH_A_TARGET][0] if example else DEFAULT_TASK
    tab, initial = _tab(dataset, request.GET.get("task") or usual), {}
    number = int(like[:18]) if like.isascii() and like.isdecimal() else 0
    if earlier := tab.form.earlier(dataset, signed_in(request), number):
        _note_other_reading(request, dataset, earlier.overrides)
        tab = _tab(dataset, getattr(earlier, "task", tab.name))
        initial = tab.form.initial_from(earlier)
    elif like:
        messages.info(
            request, "The earlier options are deleted or private. These are the defaults."
        )
    return _form(request, dataset, tab.name, initial=initial)


def _tab(dataset: Dataset, name: str) -> Tab:
    tabs = tabs_for(dataset)
    return tabs.get(name) or tabs[DEFAULT_TASK]


def _form(request: HttpRequest, dataset: Dataset, name: str, **given: Any) -> OptionsForm:
    tab = _tab(dataset, name)
    return tab.form(tab.task, dataset, signed_in(request), **given)


def _note_other_reading(request: HttpRequest, dataset: Dataset, earlier: dict[str, str]) -> None:
    if earlier != dataset.overrides:
        then = ", ".join(f"{name.replace('_', ' ')} “{value}”" for name, value in earlier.items())
        messages.info(
            request,
            f"The file was read another way then ({then or 'automatically'}). What you start now "
            "uses the reading below.",
        )


def _page(
    request: HttpRequest,
    dataset: Dataset,
    form: OptionsForm | None,
    status: int = 200,
    reading: ReadingForm | None = None,
) -> HttpResponse:
    is_owner = dataset.owner == request.user
    # Others see what was counted, but not the records themselves.
    data = dataset.open() if is_owner or dataset.table_example else None
    context = {
        "dataset": dataset,
        "form": form,
        "is_owner": is_owner,
        "sees_records": data is not None,
        "reading_form": reading or ReadingForm(stored=dataset),
        "has_doubt": any(column.get("problem") for column in dataset.summary["columns"]),
        "first_rows": [] if data is None or isinstance(data, Histogram) else data.preview(5),
        "may_download": dataset.is_downloadable_by(request.user),
        "tabs": tabs_for(dataset).values(),
        "experiments": listed_experiments(request.user).filter(dataset=dataset)[
            :_EXPERIMENTS_LISTED
        ],
    }
    return render(request, "dataset/page.html", context, status=status)
