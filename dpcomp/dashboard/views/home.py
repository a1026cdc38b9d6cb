"""The home page: the upload form, the examples and what people evaluated last."""

from dataclasses import dataclass

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.dashboard.figures.thumbnail import thumbnail
from dpcomp.dashboard.forms import UploadForm
from dpcomp.dashboard.ranking import Contest, contests
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of

_HEADLINE_EPSILON = 0.1
_RECENT = 8


@dataclass(frozen=True)
class Card:
    experiment: Experiment
    thumbnail: str
    contest: Contest | None
    is_live: bool


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    return _page(request, UploadForm(label_suffix=""))


@login_required
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("home")
    assert isinstance(request.user, User)
    form = UploadForm(request.POST, request.FILES, label_suffix="")
    if form.is_valid():
        try:
            return redirect(store_dataset(read_dataset(form.cleaned_data["file"], request.user)))
        except InputError as error:
            form.add_error("file", str(error))
    return _page(request, form, status=400)


def _page(request: HttpRequest, form: UploadForm, status: int = 200) -> HttpResponse:
    experiments = Experiment.objects.filter(dataset__public=True).select_related("dataset")
    newest = experiments.filter(owner=None).values("dataset").annotate(newest=Max("pk"))
    examples = experiments.filter(pk__in=newest.values("newest")).order_by("dataset")
    recent = experiments.exclude(owner=None).order_by("-pk")[:_RECENT]
    example_cards, recent_cards = [*map(_card, examples)], [*map(_card, recent)]
    user = request.user
    context = {
        "form": form,
        "examples": example_cards,
        "recent": recent_cards,
        "imported": Dataset.objects.filter(example=True)
        .exclude(pk__in=newest.values("dataset"))
        .order_by("pk"),
        "is_live": any(card.is_live for card in example_cards + recent_cards),
        "drafts": user.datasets.filter(public=False) if isinstance(user, User) else [],
    }
    return render(request, "home.html", context, status=status)


def _card(experiment: Experiment) -> Card:
    epsilons = experiment.entries.values_list("setting__epsilon", flat=True).distinct()
    nearest = min(
        filter(None, epsilons), key=lambda e: max(e / _HEADLINE_EPSILON, _HEADLINE_EPSILON / e)
    )
    progress = progress_of(experiment, nearest)
    contest = next(iter(contests(progress.results)), None)
    return Card(experiment, thumbnail(experiment.problem_id), contest, progress.is_live)
