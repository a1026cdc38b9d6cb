"""Workloads that users share with everyone, and synthetic datasets that they design."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.db import transaction

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.workloads import (
    STANDARD,
    canonical_workload,
    listed_workload,
    standard_workload,
)
from dpcomp.algorithms.registry import split_label
from dpcomp.catalog.models import Dataset, SharedWorkload
from dpcomp.catalog.quotas import check_storage, take_turn
from dpcomp.catalog.uploads import read_dataset
from dpcomp.errors import InputError, QuotaError, blame
from dpcomp.export import npy_bytes
from dpcomp.planning.histogram_options import parse_domain
from dpcomp.tables.histogram import domain_text, fit_domain
from dpcomp.tasks.ranges.designs import Design
from dpcomp.tasks.ranges.library.stored_workloads import ranges_in, read_workload

# Each is evaluated on every dataset of the site.
MAX_WORKLOADS, MAX_SHARED_QUERIES = 10, 100_000
MAX_NAME = 60


@transaction.atomic
def share_generator(name: str, generator: str, owner: User) -> SharedWorkload:
    take_turn(owner)
    with blame("generator"):
        if split_label(generator)[0] != "random":
            raise InputError("The generator is random, as in random:queries=500:longest=10.")
        queries, label = len(standard_workload(generator, (1,))), canonical_workload(generator)
        _check(queries, owner)
        twin = SharedWorkload.objects.filter(generator=label).first()
        if twin or label in STANDARD:
            raise InputError(f"These ranges are here already, as “{twin or label}”.")
    return owner.shared_workloads.create(
        name=_name(name or label), generator=label, queries=queries
    )


@transaction.atomic
def share_file(
    name: str, upload: "UploadedFile[bytes]", domain: str, owner: User
) -> SharedWorkload:
    """A request that is sent twice finds what it shared the first time."""
    with blame("file"):
        file = read_workload(upload, owner)
        ranges = ranges_in(file)
    with blame("domain"):
        if not domain.strip():
            raise InputError("Say how many cells these ranges are for, as in 256 or 32x32.")
        shape = fit_domain(parse_domain(domain), ranges.lo.shape[1])
    about = {"name": _name(name or file.name[:MAX_NAME]), "domain": domain_text(shape)}
    take_turn(owner)
    if twin := owner.shared_workloads.filter(file__content=file.content, **about).first():
        return twin
    with blame("file"):
        queries = len(listed_workload(ranges.lo, ranges.hi, shape))
        _check(queries, owner)
    check_storage(owner, len(file.content))
    file.save()
    return owner.shared_workloads.create(file=file, queries=queries, **about)


def ranges_of(shared: SharedWorkload, domain: str) -> Workload:
    """A generator's ranges depend on the domain. A file has its own."""
    if shared.file:
        listed = ranges_in(shared.file)
        return listed_workload(listed.lo, listed.hi, parse_domain(shared.domain))
    return generated(shared.generator, domain)


def generated(generator: str, domain: str) -> Workload:
    with blame("domain"):
        sides = parse_domain(domain)
        return standard_workload(generator, fit_domain(sides, min(len(sides), 2) or 1))


def _check(queries: int, owner: User) -> None:
    if queries > MAX_SHARED_QUERIES:
        raise InputError(
            f"A shared workload has up to {MAX_SHARED_QUERIES:,} queries, not {queries:,}."
        )
    if owner.shared_workloads.count() >= MAX_WORKLOADS:
        raise QuotaError(f"You share {MAX_WORKLOADS} workloads, which is the limit. Remove one.")


def read_design(name: str, design: Design, owner: User) -> Dataset:
    """Not stored yet, as from `read_dataset`."""
    title = _name(name or "Synthetic data")
    dataset = read_dataset(SimpleUploadedFile("synthetic.npy", npy_bytes(design.counts())), owner)
    dataset.title, dataset.description = title, str(design)
    dataset.credit = f"Designed by {owner.username}. CC BY 4.0."
    return dataset


def _name(given: str) -> str:
    name = " ".join(given.split())
    if not 1 <= len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"Give a name of 1 to {MAX_NAME} printable characters.", "name")
    return name
