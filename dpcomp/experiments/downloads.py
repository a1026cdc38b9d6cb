"""Datasets, results and bundles, as pages and the API hand them out."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.encoding import force_bytes
from django.utils.http import content_disposition_header

from dpcomp.catalog.models import Dataset, Viewer
from dpcomp.catalog.submissions import is_submission, ranked_submissions
from dpcomp.experiments.control import wake_experiment
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.site_task import site_of
from dpcomp.export import csv_pieces, csv_text
from dpcomp.planning import bundles

_CSV = "text/csv; charset=utf-8"
_IN_MEMORY = 2**20


def csv_response(rows: Sequence[Mapping[str, Any]], filename: str) -> HttpResponseBase:
    return attachment(csv_text(rows), filename, _CSV)


def lines_response(lines: Iterable[Iterable[Any]], filename: str) -> HttpResponseBase:
    """A CSV that is too long to hold. The first line is its header."""
    return attachment(csv_pieces(lines), filename, _CSV)


def results_response(experiment: Experiment) -> HttpResponseBase:
    wake_experiment(experiment)
    return csv_response(progress_of(experiment).results, f"experiment-{experiment.pk}.csv")


def dataset_response(dataset: Dataset, viewer: Viewer) -> HttpResponseBase:
    if not dataset.is_downloadable_by(viewer):
        raise PermissionDenied
    if example := dataset.table_example:
        return attachment(example.csv(), f"{example.name}.csv", _CSV)
    name = f"{dataset.source}.npy" if dataset.example else dataset.source
    return attachment(dataset.content(), name)


def bundle_response(experiment: Experiment, viewer: Viewer) -> HttpResponseBase:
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
    content: str | bytes | Iterable[str], filename: str, kind: str = "application/octet-stream"
) -> HttpResponseBase:
    """A large one is sent from a temporary file.

    So the work ends within the request's turn, and a slow reader holds no thread and no memory.
    """
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    with ExitStack() as closing:
        file = closing.enter_context(SpooledTemporaryFile(_IN_MEMORY))
        if isinstance(content, bytes) and len(content) > _IN_MEMORY:
            file.rollover()
        for piece in [content] if isinstance(content, str | bytes) else content:
            file.write(force_bytes(piece))
        is_small = file.tell() <= _IN_MEMORY
        file.seek(0)
        if is_small:
            return HttpResponse(file.read(), content_type=kind, headers=headers)
        closing.pop_all()
        return FileResponse(file, content_type=kind, headers=headers)
