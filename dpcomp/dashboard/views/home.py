"""The home page: the upload form, the examples and what people evaluated last."""

import functools
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import Max, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.bench.task import installed_tasks
from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import read_dataset, store_dataset_once
from dpcomp.dashboard.forms.upload import UploadForm
from dpcomp.dashboard.pages import pages_of, tabs_for
from dpcomp.experiments.models import Entry, Experiment
from dpcomp.experiments.overview import listed_experiments

_RECENT = 8


@require_safe
@unlimited
def show(request: HttpRequest) -> HttpResponse:
    return _page(request, UploadForm())


@login_required
@Limit("uploads", costly=True)
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("home")
    owner = signed_in(request)
    form = UploadForm(request.POST, request.FILES)
    # The button that was pressed may name the form to go on to. A field's name is no button's.
    pressed = request.POST.keys() - form.fields.keys()
    tab = next((tab for name, tab in tabs_for(None).items() if name in pressed), None)
    if not (dataset := form.attempt(lambda: _store(form, owner))):
        return (tab and tab.form.refused_upload(request, form)) or _page(request, form, status=400)
    if dataset.public:
        messages.info(request, "You have uploaded this very file before, and published it.")
    return redirect(dataset.get_absolute_url() + (f"?task={tab.name}" if tab else ""))


def _store(form: UploadForm, owner: User) -> Dataset:
    return store_dataset_once(read_dataset(form.cleaned_data["file"], owner, form.cleaned_data))


def _page(request: HttpRequest, form: UploadForm, status: int = 200) -> HttpResponse:
    experiments = listed_experiments(request.user)
    newest = (
        experiments.filter(owner=None)
        .order_by()
        .values("dataset", "task")
        .annotate(newest=Max("pk"))
    )
    examples = experiments.filter(pk__in=newest.values("newest")).order_by("dataset")
    recent = experiments.exclude(owner=None).order_by("-pk")[:_RECENT]
    example_cards, recent_cards = _cards(examples), _cards(recent)
    unevaluated = (
        Dataset.objects.filter(example=True).exclude(pk__in=newest.values("dataset")).order_by("pk")
    )
    user = request.user
    context = {
        "form": form,
        "examples": [
            (pages_of(task), cards)
            for task in installed_tasks()
            if (cards := [card for card in example_cards if card["experiment"].task == task])
        ],
        "guide": [
            (task, next((each for each in examples if each.task == name), None))
            for name, task in installed_tasks().items()
            if task.takes
        ],
        "recent": recent_cards,
        "imported": [dataset for dataset in unevaluated if dataset.is_counts],
        "tables": [dataset for dataset in unevaluated if not dataset.is_counts],
        "is_live": any(card["is_live"] for card in example_cards + recent_cards),
        "private_datasets": user.datasets.filter(public=False) if isinstance(user, User) else [],
    }
    return render(request, "home.html", context, status=status)


def _cards(experiments: QuerySet[Experiment]) -> list[dict[str, Any]]:
    entries = Entry.objects.filter(experiment__in=[each.pk for each in experiments] or [0])
    revisions = dict(entries.values_list("experiment").annotate(Sum("setting__revision")))
    return [
        _card(each, each.created, each.cancelled, revisions.get(each.pk)) | {"experiment": each}
        for each in experiments
    ]


@functools.lru_cache(maxsize=128)
def _card(experiment: Experiment, *state: object) -> dict[str, Any]:
    """Made again only when its `state` has changed."""
    pages = pages_of(experiment.task)
    card = pages.card(experiment)
    progress = card.pop("progress", None)
    return card | {
        "template": f"{pages.folder}/card.html",
        "is_live": progress and progress.is_live,
        "is_partial": progress and (progress.is_live or progress.is_deferred),
    }
