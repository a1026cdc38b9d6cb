"""What the site is doing: the list of experiments, stopping and retrying them, and the workers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.dashboard.views.common import PAGE_SIZE
from dpcomp.errors import InputError
from dpcomp.experiments import control
from dpcomp.experiments.finding import visible_experiment
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.overview import listed_experiments, site_status, states_of


@require_safe
@unlimited
def experiments(request: HttpRequest) -> HttpResponse:
    user = request.user
    owner = user if "mine" in request.GET and isinstance(user, User) else None
    listed = listed_experiments(user).filter(owner=owner) if owner else listed_experiments(user)
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = states_of(list(page))
    context = {"page": page, "rows": rows, "mine": owner, "is_live": any(x.is_live for x in rows)}
    return render(request, "work/experiments.html", context)


@require_POST
@login_required
@unlimited
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, owner=signed_in(request))
    try:
        control.cancel(experiment)
    except InputError as error:
        messages.info(request, str(error))
    return _back(request, experiment)


@require_POST
@login_required
@Limit("compute")
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = visible_experiment(request, pk, owner=signed_in(request))
    control.retry(experiment)
    return _back(request, experiment)


def _back(request: HttpRequest, experiment: Experiment) -> HttpResponse:
    return redirect("experiments" if "listed" in request.POST else experiment)


@require_safe
@unlimited
def status(request: HttpRequest) -> HttpResponse:
    return render(request, "work/status.html", site_status())
