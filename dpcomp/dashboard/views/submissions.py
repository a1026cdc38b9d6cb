"""Submitting an algorithm, and what its owner may do with it afterwards."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.bench.programs.package import open_package
from dpcomp.bundled.starters import STARTERS, starter_path
from dpcomp.catalog.uploads import read_program
from dpcomp.dashboard.forms.submission import SubmissionForm
from dpcomp.errors import InputError, UnavailableError
from dpcomp.experiments import contestants
from dpcomp.experiments.contestants import check_sandbox
from dpcomp.experiments.downloads import program_response


def submit(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        initial = {"name": request.GET.get("name", "")}
        return _page(request, SubmissionForm(initial=initial))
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
        messages.info(request, "You have submitted this very content before, as this version.")
    return redirect(contestant)


def _page(request: HttpRequest, form: SubmissionForm, status: int = 200) -> HttpResponse:
    context: dict[str, object] = {
        "form": form,
        "starters": STARTERS,
        "licence": contestants.LICENCE,
    }
    try:
        check_sandbox()
    except UnavailableError as error:
        context["unavailable"] = str(error)
    return render(request, "algorithm/submit.html", context, status=status)


@require_safe
def starter(request: HttpRequest, name: str) -> HttpResponse:
    if name not in STARTERS:
        raise Http404
    path = starter_path(name)
    return program_response(open_package(str(path)), path.stem)


@login_required
@require_POST
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    contestant = get_object_or_404(signed_in(request).submissions, pk=pk, withdrawn=False)
    contestants.publish(contestant)
    messages.success(request, f"{contestant} is published.")
    return redirect(contestant)


@login_required
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    contestant = get_object_or_404(signed_in(request).submissions, pk=pk, withdrawn=False)
    if request.method != "POST":
        return render(request, "algorithm/withdraw.html", {"contestant": contestant})
    contestants.withdraw(contestant)
    return redirect(contestant)
