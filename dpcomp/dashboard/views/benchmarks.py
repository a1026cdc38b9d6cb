"""Defining a benchmark, and what its owner may do with it afterwards."""

import json

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.contests import defining
from dpcomp.contests.boards import visible_benchmark
from dpcomp.contests.models import CustomBenchmark
from dpcomp.dashboard.forms.benchmark import BenchmarkFileForm, BenchmarkForm
from dpcomp.dashboard.views.common import PAGE_SIZE
from dpcomp.experiments.downloads import attachment


@require_safe
@unlimited
def listing(request: HttpRequest) -> HttpResponse:
    visible = CustomBenchmark.objects.visible_to(request.user).select_related("owner")
    page = Paginator(visible.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "benchmark/list.html", {"page": page})


@login_required
@Limit("compute", costly=True)
def define(request: HttpRequest) -> HttpResponse:
    owner = signed_in(request)
    form, file_form = BenchmarkForm(owner), BenchmarkFileForm()
    if request.method == "POST":
        sent: BenchmarkForm | BenchmarkFileForm
        if "from-file" in request.POST:
            sent = file_form = BenchmarkFileForm(request.POST, request.FILES)
        else:
            sent = form = BenchmarkForm(owner, request.POST)
        if made := sent.attempt(lambda: defining.define(sent.definition(), owner)):
            return redirect(made[0])
    context = {"form": form, "file_form": file_form}
    status = 400 if request.method == "POST" else 200
    return render(request, "benchmark/define.html", context, status=status)


@require_safe
@unlimited
def download(request: HttpRequest, name: str) -> HttpResponseBase:
    definition = defining.definition_for(visible_benchmark(name, request.user), request.user)
    text = json.dumps(definition, indent=2, ensure_ascii=False)
    return attachment(text, f"{name}.json", "application/json")


@login_required
@Limit("compute")
def publish(request: HttpRequest, name: str) -> HttpResponse:
    benchmark = get_object_or_404(signed_in(request).benchmarks, name=name)
    if request.method != "POST":
        return render(request, "benchmark/publish.html", {"benchmark": benchmark})
    defining.publish(benchmark)
    return redirect(benchmark)


@login_required
@unlimited
def delete(request: HttpRequest, name: str) -> HttpResponse:
    own = signed_in(request).benchmarks.filter(name=name)
    if request.method != "POST":
        return render(request, "benchmark/delete.html", {"benchmark": get_object_or_404(own)})
    if own.delete()[0]:
        messages.success(request, f"The benchmark {name} is deleted.")
    return redirect("benchmarks")
