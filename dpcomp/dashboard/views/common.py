from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment

PAGE_SIZE = 25


def visible_experiment(request: HttpRequest, pk: int, **only: Any) -> Experiment:
    return get_object_or_404(Experiment.objects.visible_to(request.user).filter(**only), pk=pk)


def refusal(request: HttpRequest, error: InputError, way_back: str) -> HttpResponse:
    """For an address that no form made, so there is no field to put the message beside."""
    context = {"error": error, "way_back": way_back}
    return render(request, "refusal.html", context, status=error.http_status)
