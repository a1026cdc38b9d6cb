"""Sharing workloads, and fetching their ranges."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.datasets import Created, created
from dpcomp.api.shared import REFUSALS, Paging, Refusal, TokenAuth, page_of, text_fields
from dpcomp.api.visibility import UploadVisibility
from dpcomp.catalog.models import SharedWorkload
from dpcomp.catalog.uploads import store_dataset
from dpcomp.errors import InputError
from dpcomp.experiments.examples import evaluate_by_default
from dpcomp.tasks.ranges.designs import KINDS, Design
from dpcomp.tasks.ranges.library.contributions import read_design, share_file, share_generator
from dpcomp.tasks.ranges.library.downloads import workload_response
from dpcomp.tasks.ranges.library.stored_workloads import stop_sharing

router = Router(tags=["Workloads"])


class Offer(Schema):
    name: str = ""
    generator: str = Field("", description="In place of a file: random:queries=500:longest=10.")
    domain: str = Field("", description="The cells that a file's ranges are for.")


class Shared(Schema):
    id: int
    name: str
    key: str = Field(description="What other routes take as their workload.")
    owner: str
    queries: int
    domain: str = Field(description="That of a file.")


def _facts(shared: SharedWorkload) -> dict[str, Any]:
    own = {name: getattr(shared, name) for name in ("id", "name", "key", "queries", "domain")}
    return own | {"owner": shared.owner.username}


@router.get("/workloads", response={200: page_of(Shared), 400: Refusal})
@unlimited
def list_workloads(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Those that users share, newest first."""
    shared = SharedWorkload.objects.select_related("owner").order_by("-pk")
    return paging.of(shared, lambda page: map(_facts, page))


@router.post("/workloads", auth=TokenAuth(), response={201: Shared, **REFUSALS})
@Limit("uploads", costly=True)
def share_workload(
    request: HttpRequest, offer: Form[Offer], file: File[UploadedFile | None] = None
) -> Status[dict[str, Any]]:
    """Share a file of ranges, or a generator. Public datasets meet it in the background."""
    owner = signed_in(request)
    text_fields(request, offer)
    if bool(file) == bool(offer.generator) or (offer.generator and offer.domain):
        raise InputError("Send either a file with its domain, or a generator.", "file")
    if file:
        return Status(201, _facts(share_file(offer.name, file, offer.domain, owner)))
    return Status(201, _facts(share_generator(offer.name, offer.generator, owner)))


@router.delete("/workloads/{int:workload_id}", auth=TokenAuth(), response={204: None, **REFUSALS})
@unlimited
def remove_workload(request: HttpRequest, workload_id: int) -> Status[None]:
    """Stop sharing a workload of yours. Experiments that people started with it stay."""
    stop_sharing(get_object_or_404(signed_in(request).shared_workloads, pk=workload_id))
    return Status(204, None)


@router.get("/workloads/{name}/ranges.csv")
@Limit("previews", costly=True)
def download_workload(request: HttpRequest, name: str, domain: str = "256") -> HttpResponseBase:
    """The ranges of a standard workload by its name, or of a shared one by its id."""
    return workload_response(name, domain)


class Designed(UploadVisibility):
    parts: str = Field(
        description=f"As in bell:x=30:width=10,spikes:weight=0.2. Shapes: {', '.join(KINDS)}."
    )
    name: str = ""
    domain: str = "1024"
    records: str = "100000"
    seed: str = "0"


@router.post(
    "/datasets/synthetic", tags=["Datasets"], auth=TokenAuth(), response={201: Created, **REFUSALS}
)
@Limit("compute", costly=True)
def design_dataset(request: HttpRequest, options: Form[Designed]) -> Status[Created]:
    """Draw a histogram from a mix of shapes, and start its evaluation.

    Both are public, unless `visibility` is private.
    """
    given, is_public = text_fields(request, options), options.wants_public(default=True)
    name, _ = given.pop("name"), given.pop("visibility")
    dataset = read_design(name, Design.parse(**given), signed_in(request))
    with transaction.atomic():
        return created(evaluate_by_default(store_dataset(dataset)), publish=is_public)
