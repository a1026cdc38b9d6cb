"""The home page: the upload form, the examples and what people evaluated last."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.dashboard.boards import BOARDS
from dpcomp.dashboard.forms.upload import UploadForm
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment

_RECENT = 8


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    return _page(request, UploadForm(label_suffix=""))


@login_required
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("home")
    owner = signed_in(request)
    form = UploadForm(request.POST, request.FILES, label_suffix="")
    if form.is_valid():
        try:
            return redirect(store_dataset(read_dataset(form.cleaned_data["file"], owner)))
        except InputError as error:
            form.add_error("file", str(error))
    return _page(request, form, status=400)


def _page(request: HttpRequest, form: UploadForm, status: int = 200) -> HttpResponse:
    experiments = Experiment.objects.filter(dataset__public=True, lead=None).select_related(
        "dataset"
    )
    newest = experiments.filter(owner=None).values("dataset", "task").annotate(newest=Max("pk"))
    examples = experiments.filter(pk__in=newest.values("newest")).order_by("dataset")
    recent = experiments.exclude(owner=None).order_by("-pk")[:_RECENT]
    example_cards, recent_cards = [*map(_card, examples)], [*map(_card, recent)]
    unevaluated = (
        Dataset.objects.filter(example=True).exclude(pk__in=newest.values("dataset")).order_by("pk")
    )
    user = request.user
    context = {
        "form": form,
        "examples": {
            task: [c for c in example_cards if c["experiment"].task == task] for task in BOARDS
        },
        "recent": recent_cards,
        "imported": [dataset for dataset in unevaluated if dataset.is_counts],
        "tables": [dataset for dataset in unevaluated if not dataset.is_counts],
        "is_live": any(card["is_live"] for card in example_cards + recent_cards),
        "drafts": user.datasets.filter(public=False) if isinstance(user, User) else [],
    }
    return render(request, "home.html", context, status=status)


def _card(experiment: Experiment) -> dict[str, Any]:
    template = f"{experiment.task}/card.html"
    return BOARDS[experiment.task].card(experiment) | {
        "experiment": experiment,
        "template": template,
    }
