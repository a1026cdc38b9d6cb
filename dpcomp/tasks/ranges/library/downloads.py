"""The ranges of a workload, as a file."""

from collections.abc import Iterator, Sequence

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.workloads import MAX_QUERIES, STANDARD
from dpcomp.catalog.models import SharedWorkload
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import lines_response
from dpcomp.export import slices
from dpcomp.tables.histogram import domain_text
from dpcomp.tasks.ranges.library.contributions import generated, ranges_of


def workload_response(name: str, domain: str) -> HttpResponseBase:
    """Of a standard workload by its name, or of a shared one by its id."""
    if name in STANDARD:
        workload = generated(name, domain)
    elif name.isascii() and name.isdecimal():
        shared = get_object_or_404(SharedWorkload, pk=int(name[:18]))
        workload, name = ranges_of(shared, domain), shared.name.removesuffix(".csv")
    else:
        raise Http404
    stem = f"{slugify(name) or 'workload'}-{domain_text(workload.shape)}"
    return lines_response(range_lines(workload), f"{stem}.csv")


def range_lines(workload: Workload) -> Iterator[Sequence[object]]:
    if len(workload) > MAX_QUERIES:
        raise InputError(
            f"A file lists up to {MAX_QUERIES:,} ranges. Choose fewer cells.", "domain"
        )
    suffixes = [""] if len(workload.shape) == 1 else ["0", "1"]
    columns = {
        end + suffix: getattr(workload, end)[:, axis]
        for axis, suffix in enumerate(suffixes)
        for end in ("lo", "hi")
    }
    yield list(columns)
    for part in slices(len(workload)):
        yield from zip(*(column[part].tolist() for column in columns.values()), strict=True)
