"""Storing, listing and fetching datasets, and starting experiments on them."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.options import ReadingOptions, TaskFields, read_task
from dpcomp.api.shared import OPEN, REFUSALS, Paging, TokenAuth, check_fields, page_of, text_fields
from dpcomp.api.visibility import (
    ExperimentVisibility,
    Seen,
    UploadVisibility,
    Visibility,
    seen,
    visibility_of,
)
from dpcomp.catalog.models import VISITOR, Dataset
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.experiments import publishing
from dpcomp.experiments.downloads import dataset_response
from dpcomp.experiments.finding import dataset_to_evaluate, visible_dataset
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.submit import check_size, delete_dataset, submit_run
from dpcomp.planning.overrides import OVERRIDES

router = Router(tags=["Datasets"])


class Created(Seen):
    id: int = Field(description="The dataset's.")
    experiment: int


class DatasetFacts(Schema):
    id: int
    title: str
    description: str
    credit: str
    owner: str | None = Field(description="Null for an example.")
    visibility: str
    draft: bool = Field(description="Whether it is private.")
    records: int
    columns: list[str]
    domain: list[int] | None = Field(description="That of a file of counts.")
    created: datetime
    page: str


def _facts(dataset: Dataset) -> dict[str, Any]:
    return {name: getattr(dataset, name) for name in ("id", "title", "description", "credit")} | {
        "owner": dataset.owner and dataset.owner.username,
        "visibility": visibility_of(dataset),
        "draft": not dataset.public,
        "records": dataset.summary["rows"],
        "columns": dataset.column_names,
        "domain": dataset.summary.get("domain"),
        "created": dataset.created,
        "page": dataset.get_absolute_url(),
    }


@router.post("/datasets", auth=TokenAuth(), response={201: Created, **REFUSALS})
@Limit("uploads", costly=True)
def create_dataset(
    request: HttpRequest,
    file: File[UploadedFile],
    fields: Form[TaskFields],
    reading: Form[ReadingOptions],
    shown: Form[UploadVisibility],
) -> Status[Created]:
    """Store a table or a .npy of counts, and start its evaluation.

    Both are public, unless `visibility` is private. The answer says what anyone can now see.
    """
    owner, is_public = signed_in(request), shown.wants_public(default=True)
    # Options are refused before a file is read, and a run is planned before anything is stored.
    site, options = read_task(request, fields, *OVERRIDES)
    dataset = read_dataset(file, owner, reading.model_dump())
    run, dataset.public_by_default = site.plan(dataset, options), is_public
    check_size(run.plan)
    with transaction.atomic():
        return created(submit_run(run, store_dataset(dataset), owner), publish=is_public)


def created(experiment: Experiment, *, publish: bool) -> Status[Created]:
    if publish:
        publishing.publish_experiment(experiment)
    dataset = experiment.dataset
    return Status(
        201, Created(id=dataset.pk, experiment=experiment.pk, **seen(dataset, experiment))
    )


@router.get("/datasets", response={200: page_of(DatasetFacts), **REFUSALS}, **OPEN)
@unlimited
def list_datasets(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Newest first. With a token, your private ones too."""
    visible = Dataset.objects.visible_to(request.user).select_related("owner").order_by("-pk")
    return paging.of(visible, lambda page: map(_facts, page))


@router.get("/datasets/{int:dataset_id}", response={200: DatasetFacts, **REFUSALS}, **OPEN)
@unlimited
def get_dataset(request: HttpRequest, dataset_id: int) -> dict[str, Any]:
    """What a dataset holds."""
    return _facts(visible_dataset(request, dataset_id))


@router.delete("/datasets/{int:dataset_id}", auth=TokenAuth(), response={204: None, **REFUSALS})
@unlimited
def remove_dataset(request: HttpRequest, dataset_id: int) -> Status[None]:
    """Delete a dataset of yours, with its experiments."""
    delete_dataset(get_object_or_404(signed_in(request).datasets, pk=dataset_id))
    return Status(204, None)


@router.post(
    "/datasets/{int:dataset_id}/visibility", auth=TokenAuth(), response={200: Seen, **REFUSALS}
)
@Limit("compute")
def set_dataset_visibility(
    request: HttpRequest, dataset_id: int, shown: Form[Visibility]
) -> dict[str, Any]:
    """Publish a dataset of yours without its experiments, or make it private with them."""
    dataset = get_object_or_404(signed_in(request).datasets, pk=dataset_id)
    check_fields(request, ["visibility"])
    (publishing.publish if shown.wants_public() else publishing.unpublish)(dataset)
    return seen(dataset)


_READING: dict[str, Any] = {"auth": TokenAuth(), "response": {200: dict[str, Any], **REFUSALS}}


@router.get("/datasets/{int:dataset_id}/reading", **_READING)
@unlimited
def get_reading(request: HttpRequest, dataset_id: int) -> dict[str, Any]:
    """How a file of yours is read, as dpcomp inspect reports it."""
    dataset = get_object_or_404(signed_in(request).datasets, pk=dataset_id)
    return {**dataset.summary, "overrides": dataset.overrides}


@router.post("/datasets/{int:dataset_id}/reading", **_READING)
@Limit("uploads", costly=True)
def set_reading(
    request: HttpRequest, dataset_id: int, reading: Form[ReadingOptions]
) -> dict[str, Any]:
    """Read a file of yours again, with these overrides in place of any before.

    New names of columns make it private again, unless it was published by its upload.
    """
    dataset = get_object_or_404(signed_in(request).datasets, pk=dataset_id)
    overrides = text_fields(request, reading)
    publishing.change_reading(dataset, overrides, stay_public=dataset.public_by_default)
    return get_reading(request, dataset_id)


@router.get("/datasets/{int:dataset_id}/file", **OPEN)
@Limit("previews", costly=True)
def download_dataset(request: HttpRequest, dataset_id: int) -> HttpResponseBase:
    """The file. A user's table goes only to its owner."""
    return dataset_response(visible_dataset(request, dataset_id), request.user)


@router.post(
    "/datasets/{int:dataset_id}/experiments", auth=TokenAuth(), response={201: Created, **REFUSALS}
)
@Limit("compute", costly=True)
def evaluate_dataset(
    request: HttpRequest,
    dataset_id: int,
    fields: Form[TaskFields],
    shown: Form[ExperimentVisibility],
) -> Status[Created]:
    """Start an experiment on an example, on any counts, or on a table of yours.

    By default it is public on an example, on public counts, and on a table that its upload
    published. Publishing it publishes a private dataset too.

    An experiment that you started before stays as it is, unless you say.
    """
    dataset, owner = dataset_to_evaluate(request, dataset_id), signed_in(request)
    shows_nothing_new = dataset.is_downloadable_by(VISITOR)
    is_public = shown.wants_public(
        dataset.public and (shows_nothing_new or dataset.public_by_default)
    )
    site, options = read_task(request, fields)
    check_size((run := site.plan(dataset, options)).plan)
    with transaction.atomic():
        earlier = set(owner.experiments.filter(dataset=dataset).values_list("pk", flat=True))
        experiment = submit_run(run, dataset, owner)
        if not shown.visibility.strip() and experiment.pk in earlier:
            return created(experiment, publish=False)
        if not is_public:
            publishing.unpublish_experiment(experiment)
        return created(experiment, publish=is_public)
