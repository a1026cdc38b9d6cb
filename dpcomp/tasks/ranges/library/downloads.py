"""The ranges of a workload, as a file."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.catalog.models import SharedWorkload
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import csv_response
from dpcomp.tables.histogram import domain_text
from dpcomp.tasks.ranges.library.contributions import generated, ranges_of
from dpcomp.tasks.ranges.workloads import MAX_QUERIES, STANDARD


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
    return csv_response(range_rows(workload), f"{stem}.csv")


def range_rows(workload: Workload) -> list[dict[str, int]]:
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
