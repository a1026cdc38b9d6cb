"""A dataset's page: how it was read, and the form that evaluates it."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import own_unless_gone, signed_in
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.figures.counts import is_merged, true_figure
from dpcomp.dashboard.figures.labelled import class_figure
from dpcomp.dashboard.forms.advice import AdviceForm, advice_initial
from dpcomp.dashboard.forms.binning import BinningForm, initial_options
from dpcomp.dashboard.forms.labelled import FORMS, LabelledForm, labelled_initial
from dpcomp.dashboard.forms.plugged import PluggedForm
from dpcomp.dashboard.forms.ranges import EvaluationForm, initial_from
from dpcomp.dashboard.forms.upload import ReadingForm
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import dataset_response
from dpcomp.experiments.overview import listed_experiments
from dpcomp.experiments.publishing import change_reading
from dpcomp.experiments.submit import delete_dataset
from dpcomp.jobs.plugged import plugged_tasks
from dpcomp.jobs.ranges import bin_data
from dpcomp.jobs.reading import given_overrides
from dpcomp.tables.histogram import Histogram

_EXPERIMENTS_LISTED = 50


Form = EvaluationForm | LabelledForm | AdviceForm | PluggedForm


@require_safe
def show(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = _visible(request, pk)
    if not dataset.is_open_to(request.user):
        return _page(request, dataset, None)
    task, initial = _starting_point(request, dataset)
    return _page(request, dataset, _form(request, dataset, task, initial=initial))


@login_required
def evaluate(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = _open(request, pk)
    if request.method != "POST":
        return redirect(dataset)
    task = request.POST.get("task", "")
    form = _form(request, dataset, task, data=request.POST, files=request.FILES)
    if form.is_valid():
        try:
            return redirect(form.submit(signed_in(request)))
        except InputError as error:
            form.refuse(error)
    return _page(request, dataset, form, status=400)


@require_POST
@login_required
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
def download(request: HttpRequest, pk: int) -> HttpResponse:
    return dataset_response(_visible(request, pk), request.user)


@require_POST
@login_required
def classes(request: HttpRequest, pk: int) -> HttpResponse:
    """What the form's present values would learn from. A taxonomy is too long for an address."""
    dataset = _open(request, pk)
    if dataset.is_counts or not (kind := FORMS.get(request.POST.get("task", ""))):
        raise Http404
    form = kind(dataset, request.POST)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            job = form.job()
        except InputError as error:
            form.refuse(error)
        else:
            sizes = job.labelled.records.class_sizes.tolist()
            context |= {"job": job, "figure": class_figure(job.labelled.classes, sizes)}
    return render(request, "dataset/classes.html", context)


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
    return render(request, "ranges/histogram.html", context)


@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    if dataset := own_unless_gone(request, Dataset, pk):
        if request.method != "POST":
            return render(request, "dataset/delete.html", {"dataset": dataset})
        delete_dataset(dataset)
    messages.success(request, "The dataset is deleted, with its experiments.")
    return redirect("home")


def _starting_point(request: HttpRequest, dataset: Dataset) -> tuple[str, dict[str, Any]]:
    """The task, and the options of the earlier experiment or question that the address names."""
    like, task = request.GET.get("like", ""), request.GET.get("task")
    named = like[:18] if like.isdecimal() else "0"
    if task == AdviceForm.task_name:
        if asked := dataset.advice.filter(pk=named, owner=signed_in(request)).first():
            _note_other_reading(request, dataset, given_overrides(asked.options))
            return task, advice_initial(asked)
    elif (
        earlier := dataset.experiments.visible_to(request.user).filter(lead=None, pk=named).first()
    ):
        _note_other_reading(request, dataset, earlier.overrides)
        if earlier.task in FORMS:
            return earlier.task, labelled_initial(earlier)
        is_plugged = earlier.task in plugged_tasks()
        return earlier.task, initial_options(earlier.options) if is_plugged else initial_from(
            earlier
        )
    if like:
        messages.info(
            request, "The earlier options are deleted or private. These are the defaults."
        )
    example = dataset.table_example
    return task or ([*example.tasks, "ensembles"][0] if example else "ranges"), {}


def _note_other_reading(request: HttpRequest, dataset: Dataset, earlier: dict[str, str]) -> None:
    if earlier != dataset.overrides:
        then = ", ".join(f"{name.replace('_', ' ')} “{value}”" for name, value in earlier.items())
        messages.info(
            request,
            f"The file was read another way then ({then or 'automatically'}). What you start now "
            "uses the reading below.",
        )


def _form(request: HttpRequest, dataset: Dataset, task: str, **given: Any) -> Form:
    if task in FORMS and not dataset.is_counts:
        return FORMS[task](dataset, **given)
    if task in plugged_tasks():
        return PluggedForm(task, dataset, **given)
    kind = AdviceForm if task == AdviceForm.task_name else EvaluationForm
    return kind(dataset, signed_in(request), **given)


def _visible(request: HttpRequest, pk: int) -> Dataset:
    return get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)


def _open(request: HttpRequest, pk: int) -> Dataset:
    dataset = _visible(request, pk)
    if not dataset.is_open_to(request.user):
        raise PermissionDenied
    return dataset


def _page(
    request: HttpRequest,
    dataset: Dataset,
    form: Form | None,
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
        "plugged_tasks": plugged_tasks(),
        "experiments": listed_experiments(request.user).filter(dataset=dataset)[
            :_EXPERIMENTS_LISTED
        ],
    }
    return render(request, "dataset/page.html", context, status=status)
