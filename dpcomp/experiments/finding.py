"""What a request names, if its sender may see it. Otherwise these raise a 404."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import resolve

from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import is_huge


def visible_dataset(request: HttpRequest, pk: int) -> Dataset:
    return get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)


def dataset_to_evaluate(request: HttpRequest, pk: int) -> Dataset:
    if not (dataset := visible_dataset(request, pk)).is_open_to(request.user):
        raise PermissionDenied
    return dataset


def visible_experiment(request: HttpRequest, pk: int, **only: Any) -> Experiment:
    return get_object_or_404(Experiment.objects.visible_to(request.user).filter(**only), pk=pk)


def names_huge_experiment(request: HttpRequest) -> bool:
    """For a view's `Limit`, which is applied before the view is chosen."""
    (pk,) = resolve(request.path_info).kwargs.values()
    return is_huge(pk)
