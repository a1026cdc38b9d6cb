"""Datasets, results and bundles, as pages and the API hand them out."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from dpcomp.catalog.models import Dataset, Viewer
from dpcomp.catalog.submissions import is_submission, ranked_submissions
from dpcomp.experiments.control import wake_experiment
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.site_task import site_of
from dpcomp.export import csv_text
from dpcomp.planning import bundles


def csv_response(rows: Sequence[Mapping[str, Any]], filename: str) -> HttpResponse:
    return attachment(csv_text(rows), filename, "text/csv; charset=utf-8")


def results_response(experiment: Experiment) -> HttpResponse:
    wake_experiment(experiment)
    return csv_response(progress_of(experiment).results, f"experiment-{experiment.pk}.csv")


def dataset_response(dataset: Dataset, viewer: Viewer) -> HttpResponse:
    if not dataset.is_downloadable_by(viewer):
        raise PermissionDenied
    if example := dataset.table_example:
        return attachment(example.csv(), f"{example.name}.csv", "text/csv; charset=utf-8")
    name = f"{dataset.source}.npy" if dataset.example else dataset.source
    return attachment(bytes(dataset.file.content), name)


def bundle_response(experiment: Experiment, viewer: Viewer) -> HttpResponse:
    more, files = site_of(experiment.task).bundled(experiment, viewer)
    dataset, options = experiment.dataset, experiment.options | more
    if labels := options.get("algorithms"):
        ranked = ranked_submissions()
        # Withdrawn programs are gone.
        options["algorithms"] = [x for x in labels if x in ranked or not is_submission(x)]
        for label in sorted(ranked.keys() & labels):
            files[bundles.PROGRAMS + label] = ranked[label].package().to_bytes()
    example = dataset.source if dataset.table_example and bundles.COUNTS not in files else ""
    results = progress_of(experiment).results
    bundle = bundles.Bundle(dataset.title, experiment.task, options, example, results, files)
    return attachment(bundle.to_bytes(), f"experiment-{experiment.pk}.zip", "application/zip")


def attachment(
    content: str | bytes, filename: str, kind: str = "application/octet-stream"
) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(content, content_type=kind, headers=headers)
