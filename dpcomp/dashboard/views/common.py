from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from dpcomp.experiments.models import Experiment
from dpcomp.jobs.export import csv_text


def public_experiment(pk: int, **only: Any) -> Experiment:
    public = Experiment.objects.filter(dataset__public=True, **only)
    return get_object_or_404(public.select_related("dataset"), pk=pk)


def csv_response(rows: Sequence[Mapping[str, Any]], filename: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(csv_text(rows), content_type="text/csv; charset=utf-8", headers=headers)
