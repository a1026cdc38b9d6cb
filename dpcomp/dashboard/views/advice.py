"""The adviser's pages: where a data owner starts, and the answer with a picture of it."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dpcomp.accounts.access import own_unless_gone, signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.upload import UploadForm
from dpcomp.dashboard.pages import pages_of
from dpcomp.experiments.advice import questions_of
from dpcomp.experiments.models import Advice
from dpcomp.experiments.worker_status import live_workers
from dpcomp.planning.advisers import suggested_release
from dpcomp.spelling import command_line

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
        "earlier": [(each, *_words(each)) for each in earlier],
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
    pages, (question, message) = pages_of(advice.task_name), _words(advice)
    context, source = pages.advice(advice), advice.dataset.source
    facts = advice.options, advice.job | {"axes": advice.axes}
    return context | {
        "advice": advice,
        "answer": advice.answer,
        "answer_template": f"{pages.folder}/answer.html",
        "question": question,
        "message": message,
        "real_release": advice.answer
        and suggested_release(advice.task_name, source, *facts, advice.answer),
        "tab": pages.advice_tab,
        "has_no_worker": advice.is_live and not live_workers(),
        "command": command_line("recommend", source, context["options"]),
    }


def _words(advice: Advice) -> tuple[str, str]:
    """The template of the question, and the answer if there is one."""
    pages = pages_of(advice.task_name)
    return f"{pages.folder}/question.html", pages.advice_message(advice) if advice.answer else ""
