"""The adviser's pages: where a data owner starts, and the answer with a picture of it."""

import functools
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import own_unless_gone, signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.bench.setting import TrialError
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.figures.counts import release_figures
from dpcomp.dashboard.forms.upload import UploadForm
from dpcomp.dashboard.links import command_line
from dpcomp.errors import InputError
from dpcomp.experiments.models import Advice
from dpcomp.experiments.worker_status import live_workers
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.advice import message
from dpcomp.tasks.ranges.advice.question import Question
from dpcomp.tasks.ranges.advice.stored import questions_of, release_of
from dpcomp.tasks.ranges.workload_files import with_workload_path

_EARLIER = 20


@require_safe
@unlimited
def start(request: HttpRequest) -> HttpResponse:
    return start_page(request, UploadForm())


def start_page(request: HttpRequest, form: Form, status: int = 200) -> HttpResponse:
    user = request.user
    asked = questions_of(user) if isinstance(user, User) else Advice.objects.none()
    earlier = asked.select_related("dataset").order_by("-pk")[:_EARLIER]
    context = {
        "form": form,
        "examples": Dataset.objects.filter(example=True, summary__has_key="domain").order_by("pk"),
        "earlier": [(each, _message(each)) for each in earlier],
    }
    return render(request, "advice/start.html", context, status=status)


@require_safe
@login_required
@Limit(costly=True)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "advice/page.html", _state(request, pk))


@require_safe
@login_required
@Limit(costly=True)
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "advice/answer.html", _state(request, pk))


@require_POST
@login_required
@unlimited
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    if advice := own_unless_gone(request, Advice, pk):
        advice.delete()
    return redirect("adviser")


def _state(request: HttpRequest, pk: int) -> dict[str, Any]:
    own = questions_of(signed_in(request)).select_related("dataset")
    advice = get_object_or_404(own, pk=pk)
    options = with_workload_path(advice.options, advice.job.get("workload_file"))
    context = {
        "advice": advice,
        "answer": advice.answer,
        "message": _message(advice),
        "has_no_worker": advice.is_live and not live_workers(),
        "command": command_line("recommend", advice.dataset.source, options),
    }
    return context | (_picture(advice, advice.key) if advice.answer else {})


def _message(advice: Advice) -> str:
    return (
        message.message_of(advice.answer, Question(**advice.job["question"]))
        if advice.answer
        else ""
    )


@functools.lru_cache(maxsize=8)
def _picture(advice: Advice, key: str) -> dict[str, Any]:
    """`key` is of the question, so a number that is used again cannot bring back another's."""
    assert advice.answer
    best = advice.answer["candidates"][0]
    question, accepted = Question(**advice.job["question"]), advice.answer["max_error"]
    context = {
        "best": best,
        "name": best["algorithm"].partition(":")[0],
        "level": message.level_words(best),
        "errors": message.error_clause(best, question),
        "post": message.post_sentence(best),
        "unit": message.unit_sentence(best),
        "gaussian": message.gaussian_sentence(advice.answer, question),
        "accepted": accepted and message.amount(accepted, question),
        "bound": message.amount(best.get("error_p95_bound", best["rmse_p95_bound"]), question),
    }
    try:
        truth, estimate = release_of(advice, best)
    except (InputError, TrialError):
        return context
    axes = [Axis(**axis) for axis in advice.axes]
    return context | {"figures": release_figures(axes, truth, estimate, best["algorithm"], None)}
