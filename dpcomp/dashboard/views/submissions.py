"""Submitting an algorithm, and what its owner may do with it afterwards."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.bench.programs.package import open_package
from dpcomp.bench.task import get_task
from dpcomp.bundled.starters import starter_path, starters
from dpcomp.catalog.models import Contestant
from dpcomp.catalog.uploads import read_program
from dpcomp.dashboard.forms.submission import SubmissionForm
from dpcomp.errors import InputError, UnavailableError
from dpcomp.experiments import contestants
from dpcomp.experiments.code_downloads import program_response
from dpcomp.experiments.contestants import check_sandbox
from dpcomp.planning.benchmarks import benchmark_sets


@Limit("uploads", costly=True)
def submit(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        name = request.GET.get("name", "")
        return _page(
            request, SubmissionForm(initial={"name": name, "draft": _is_draft(request, name)})
        )
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    form = SubmissionForm(request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, form, 400)
    given = form.cleaned_data
    try:
        package, name = read_program(given["file"], given["name"])
        contestant, is_new = contestants.enter(package, name, request.user, draft=given["draft"])
    except InputError as error:
        form.refuse(error)
        return _page(request, form, error.http_status)
    if not is_new:
        state = "It is public." if contestant.public else "It is still a draft."
        messages.info(
            request, f"You have submitted this very content before, as this version. {state}"
        )
    return redirect(contestant)


def _is_draft(request: HttpRequest, name: str) -> bool:
    """A new version starts as a draft if the link says so, or if the last version is one."""
    own = Contestant.objects.filter(owner=request.user.pk or 0, name__iexact=name)
    last = own.order_by("version").last()
    return "draft" in request.GET or bool(last and not last.public)


def _page(request: HttpRequest, form: SubmissionForm, status: int = 200) -> HttpResponse:
    context: dict[str, object] = {
        "form": form,
        "tasks": [task for task in benchmark_sets() if get_task(task).submissions],
        "starters": starters(),
        "licence": contestants.LICENCE,
    }
    try:
        check_sandbox()
    except UnavailableError as error:
        context["unavailable"] = str(error)
    return render(request, "algorithm/submit.html", context, status=status)


@require_safe
@unlimited
def starter(request: HttpRequest, name: str) -> HttpResponseBase:
    if name not in starters():
        raise Http404
    path = starter_path(name)
    return program_response(open_package(str(path)), path.stem)


@login_required
@require_POST
@Limit("compute")
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    contestant = get_object_or_404(signed_in(request).submissions, pk=pk)
    try:
        contestants.publish(contestant)
        messages.success(request, f"{contestant} is published.")
    except InputError as error:
        messages.info(request, str(error))
    return redirect(contestant)


@login_required
@unlimited
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    contestant = get_object_or_404(signed_in(request).submissions, pk=pk)
    if request.method == "POST":
        contestants.withdraw(contestant)
    if not contestant.withdrawn:
        return render(request, "algorithm/withdraw.html", {"contestant": contestant})
    return redirect(contestant)
