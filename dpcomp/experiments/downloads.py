"""The files that pages and the API hand out."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.bench.programs.package import Package
from dpcomp.bench.ranges.workloads import MAX_QUERIES, STANDARD
from dpcomp.catalog.contributions import generated, ranges_of
from dpcomp.catalog.entrants import is_submission, ranked_submissions
from dpcomp.catalog.models import Contestant, Dataset, SharedWorkload, Viewer
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.ranges import problem_of
from dpcomp.jobs import bundles
from dpcomp.jobs.contest import resolve_entrant
from dpcomp.jobs.export import csv_text, npy_bytes
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import OF_TABLES, bin_data
from dpcomp.jobs.tasks import LABELLED
from dpcomp.tables.histogram import domain_text


def csv_response(rows: Sequence[Mapping[str, Any]], filename: str) -> HttpResponse:
    return _download(csv_text(rows), filename, "text/csv; charset=utf-8")


def results_response(experiment: Experiment) -> HttpResponse:
    return csv_response(progress_of(experiment).results, f"experiment-{experiment.pk}.csv")


def program_response(package: Package, stem: str) -> HttpResponse:
    return _download(package.to_bytes(), stem + package.suffix)


def file_stem(contestant: Contestant) -> str:
    return slugify(str(contestant)) or "program"


def source_of(built_in: Contestant) -> str:
    algorithm = resolve_entrant(built_in.task, built_in.name)
    return inspect.getsource(inspect.getmodule(algorithm) or type(algorithm))


def source_response(contestant: Contestant) -> HttpResponse:
    if contestant.withdrawn:
        raise Http404
    if contestant.is_built_in:
        return _download(source_of(contestant), f"{file_stem(contestant)}.py")
    return program_response(contestant.package(), file_stem(contestant))


def dataset_response(dataset: Dataset, viewer: Viewer) -> HttpResponse:
    if not dataset.is_downloadable_by(viewer):
        raise PermissionDenied
    if example := dataset.table_example:
        return _download(example.csv(), f"{example.name}.csv", "text/csv; charset=utf-8")
    name = f"{dataset.source}.npy" if dataset.example else dataset.source
    return _download(bytes(dataset.file.content), name)


def workload_response(name: str, domain: str) -> HttpResponse:
    """Of a standard workload by its name, or of a shared one by its id."""
    if name in STANDARD:
        workload = generated(name, domain)
    elif name.isascii() and name.isdecimal():
        shared = get_object_or_404(SharedWorkload, pk=int(name[:18]))
        workload, name = ranges_of(shared, domain), shared.name.removesuffix(".csv")
    else:
        raise Http404
    stem = f"{slugify(name) or 'workload'}-{domain_text(workload.shape)}"
    return csv_response(_ranges(workload), f"{stem}.csv")


def _ranges(workload: Workload) -> list[dict[str, int]]:
    if len(workload) > MAX_QUERIES:
        raise InputError(
            f"A file lists up to {MAX_QUERIES:,} ranges. Choose fewer cells.", "domain"
        )
    suffixes = [""] if len(workload.shape) == 1 else ["0", "1"]
    columns = {
        end + suffix: getattr(workload, end)[:, axis].tolist()
        for axis, suffix in enumerate(suffixes)
        for end in ("lo", "hi")
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def bundle_response(experiment: Experiment, viewer: Viewer) -> HttpResponse:
    dataset, options, files = experiment.dataset, dict(experiment.options), {}
    if experiment.task not in LABELLED:
        files = _counted_files(experiment, options)
    elif not dataset.example and dataset.is_downloadable_by(viewer):
        files[bundles.TABLE] = bytes(dataset.file.content)
        options |= experiment.overrides
    example = dataset.source if dataset.table_example and experiment.task in LABELLED else ""
    results = progress_of(experiment).results
    bundle = bundles.Bundle(dataset.title, experiment.task, options, example, results, files)
    return _download(bundle.to_bytes(), f"experiment-{experiment.pk}.zip", "application/zip")


def _counted_files(experiment: Experiment, options: dict[str, Any]) -> dict[str, bytes]:
    """Counts in place of records. `options` gains the domain, and loses withdrawn programs."""
    files = {}
    if experiment.task == "ranges":
        problem = problem_of(experiment)
        counts = problem.counts
        if experiment.details["workload_file"]:
            files[bundles.WORKLOAD] = csv_text(_ranges(problem.workload)).encode()
    else:
        binning = {name: options.get(name) or None for name in (*OF_TABLES, "domain")}
        data = experiment.dataset.open(experiment.overrides)
        counts = bin_data(data, Options.parse(**binning)).histogram.counts
    programs = ranked_submissions()
    labels = [each for each in options["algorithms"] if not is_submission(each) or each in programs]
    options |= {"cells": domain_text(counts.shape), "algorithms": labels}
    for label in filter(is_submission, labels):
        files[bundles.PROGRAMS + label] = programs[label].package().to_bytes()
    return files | {bundles.COUNTS: npy_bytes(counts)}


def _download(
    content: str | bytes, filename: str, kind: str = "application/octet-stream"
) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(content, content_type=kind, headers=headers)
