from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from dpcomp.bench.programs.package import Package
from dpcomp.experiments.models import Experiment
from dpcomp.jobs.export import csv_text


def public_experiment(pk: int, **only: Any) -> Experiment:
    public = Experiment.objects.filter(dataset__public=True, **only)
    return get_object_or_404(public.select_related("dataset"), pk=pk)


def csv_response(rows: Sequence[Mapping[str, Any]], filename: str) -> HttpResponse:
    return _download(csv_text(rows), "text/csv; charset=utf-8", filename)


def program_response(package: Package, stem: str) -> HttpResponse:
    return _download(package.to_bytes(), "application/octet-stream", stem + package.suffix)


def _download(content: str | bytes, kind: str, filename: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(content, content_type=kind, headers=headers)
