"""The library: datasets and workloads to take away, and the forms that add to them."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import own_unless_gone, signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.algorithms.ranges.common.workloads import STANDARD
from dpcomp.catalog.models import VISITOR, Dataset, SharedWorkload
from dpcomp.catalog.uploads import store_dataset_once
from dpcomp.dashboard.figures.counts import true_figure
from dpcomp.dashboard.views.common import PAGE_SIZE, refusal
from dpcomp.errors import InputError
from dpcomp.experiments.examples import evaluate_by_default
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.explorer.case_index import DOMAINS
from dpcomp.tasks.ranges.explorer.filing import fitting_domains
from dpcomp.tasks.ranges.library.contributions import read_design
from dpcomp.tasks.ranges.library.downloads import workload_response
from dpcomp.tasks.ranges.library.forms import DesignForm, GeneratorForm, RangesFileForm
from dpcomp.tasks.ranges.library.stored_workloads import stop_sharing


@require_safe
@unlimited
def datasets(request: HttpRequest) -> HttpResponse:
    visible = Dataset.objects.visible_to(request.user).select_related("owner").order_by("-pk")
    page = Paginator(visible, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(dataset, dataset.is_downloadable_by(request.user)) for dataset in page]
    return render(request, "library/datasets.html", {"page": page, "rows": rows})


@login_required
@Limit("compute", costly=True)
def design(request: HttpRequest) -> HttpResponse:
    form = DesignForm(request.POST if request.method == "POST" else None)
    owner = signed_in(request)
    if dataset := form.attempt(
        lambda: read_design(form.cleaned_data["name"], form.design(), owner)
    ):
        with transaction.atomic():
            return redirect(evaluate_by_default(store_dataset_once(dataset)))
    return render(
        request, "library/design.html", {"form": form}, status=400 if form.errors else 200
    )


@require_POST
@login_required
@Limit("previews", costly=True)
def preview(request: HttpRequest) -> HttpResponse:
    form = DesignForm(request.POST)
    context: dict[str, Any] = {"form": form}
    if (counts := form.attempt(lambda: form.design().counts())) is not None:
        names = ["Cell"] if counts.ndim == 1 else ["Across", "Up"]
        axes = [Axis(name, 0, n - 1, n, 1) for name, n in zip(names, counts.shape, strict=True)]
        figure = true_figure(axes, counts.astype(float))
        context |= {"figure": figure, "empty": (counts == 0).mean(), "dimensions": counts.ndim}
    return render(request, "library/preview.html", context)


@require_safe
@unlimited
def workloads(request: HttpRequest) -> HttpResponse:
    return _workloads(request, GeneratorForm(), RangesFileForm())


@login_required
@Limit("uploads", costly=True)
def share_workload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect(reverse("workloads", query=request.GET))
    is_file = request.POST.get("kind") == "file"
    generator = GeneratorForm(None if is_file else request.POST)
    file = RangesFileForm(request.POST, request.FILES) if is_file else RangesFileForm()
    form = file if is_file else generator
    if shared := form.attempt(lambda: form.submit(signed_in(request))):
        messages.info(request, f"“{shared}” is shared. {_what_follows(shared)}")
        return redirect("workloads")
    return _workloads(request, generator, file, status=400)


def _what_follows(shared: SharedWorkload) -> str:
    if not shared.domain or fitting_domains([shared.domain], VISITOR):
        return "Every public dataset that it fits now meets it in the background."
    return (
        f"No public dataset can be merged into {shared.domain} cells, so it has no results yet. "
        "Evaluate a table with that many cells, and choose it there."
    )


@require_POST
@login_required
@unlimited
def remove_workload(request: HttpRequest, pk: int) -> HttpResponse:
    if shared := own_unless_gone(request, SharedWorkload, pk):
        stop_sharing(shared)
    return redirect("workloads")


@require_safe
@Limit("previews", costly=True)
def workload_csv(request: HttpRequest, name: str) -> HttpResponseBase:
    try:
        return workload_response(name, request.GET.get("domain") or DOMAINS[1])
    except InputError as error:
        return refusal(request, error, reverse("workloads"))


def _workloads(
    request: HttpRequest, generator: GeneratorForm, file: RangesFileForm, status: int = 200
) -> HttpResponse:
    shared = SharedWorkload.objects.select_related("owner").order_by("-pk")
    page = Paginator(shared, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "standard": STANDARD,
        "page": page,
        "fitting": fitting_domains([each.domain for each in page if each.domain], request.user),
        "generator": generator,
        "file": file,
    }
    return render(request, "library/workloads.html", context, status=status)
