"""Publishing a dataset or an experiment, after a page that says what others will see."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.experiments import publishing
from dpcomp.experiments.finding import visible_experiment
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.overview import listed_experiments
from dpcomp.experiments.publishing import LICENCE, shown_of_dataset, shown_of_experiment


@login_required
@Limit("compute")
def publish_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    owner = signed_in(request)
    dataset = get_object_or_404(owner.datasets, pk=pk)
    private = listed_experiments(owner).filter(dataset=dataset, owner=owner, public=False)
    if request.method == "POST":
        ticked = request.POST.getlist("experiments")
        publishing.publish(dataset, [each for each in private if str(each.pk) in ticked])
        return redirect(dataset)
    context = {
        "dataset": dataset,
        "shown": shown_of_dataset(dataset),
        "experiments": [(each, shown_of_experiment(each)) for each in private],
        "way_back": dataset.get_absolute_url(),
        "licence": LICENCE,
    }
    return render(request, "dataset/publish.html", context)


@require_POST
@login_required
@unlimited
def unpublish_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(signed_in(request).datasets, pk=pk)
    publishing.unpublish(dataset)
    messages.success(request, f"{dataset} is private, with everyone's experiments on it.")
    return redirect(dataset)


@login_required
@Limit("compute")
def publish_experiment(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = _own(request, pk)
    if request.method == "POST":
        publishing.publish_experiment(experiment)
    if experiment.public:
        return redirect(experiment)
    dataset = experiment.dataset
    context = {
        "dataset": dataset,
        "experiment": experiment,
        "shown": shown_of_experiment(experiment) + shown_of_dataset(dataset) * (not dataset.public),
        "way_back": experiment.get_absolute_url(),
        "licence": LICENCE,
    }
    return render(request, "dataset/publish.html", context)


@require_POST
@login_required
@unlimited
def unpublish_experiment(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = _own(request, pk)
    publishing.unpublish_experiment(experiment)
    if (dataset := experiment.dataset).owner == request.user:
        state = "stays public. Its page can change that" if dataset.public else "is private too"
        messages.success(request, f"This experiment is private. {dataset} {state}.")
    return redirect(experiment)


def _own(request: HttpRequest, pk: int) -> Experiment:
    return visible_experiment(request, pk, owner=signed_in(request), lead=None, explored=False)
