"""Submitting algorithms, and following their review."""

from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.shared import OPEN, REFUSALS, Paging, Refusal, TokenAuth, check_fields, page_of
from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Contestant
from dpcomp.catalog.submissions import label_of
from dpcomp.catalog.uploads import read_program
from dpcomp.experiments import contestants
from dpcomp.experiments.code_downloads import source_response
from dpcomp.experiments.review_state import describe
from dpcomp.explorer.profiles import profile_of

router = Router(tags=["Algorithms"])


class Submission(Schema):
    name: str = Field("", description="Default: the file's. A name used before gets a new version.")
    draft: bool = Field(False, description="Keep it private until it is published.")


class Stage(Schema):
    name: Literal["conformance", "audit", "benchmark"]
    state: Literal["waiting", "running", "passed", "failed", "skipped"]
    outcome: str
    seconds: float | None
    log: str


class AlgorithmState(Schema):
    id: int
    name: str
    version: int
    owner: str | None = Field(description="Null for a built-in.")
    digest: str
    task: str
    draft: bool
    page: str
    status: Literal["queued", "running", "ranked", "rejected", "failed", "withdrawn"]
    reason: str
    stages: list[Stage]
    audit: dict[str, Any] | None = Field(description="What dpcomp audit prints as JSON.")
    standings: list[dict[str, Any]] = Field(description="Its row on each leaderboard, once ranked.")


class ListedAlgorithm(Schema):
    id: int
    name: str
    version: int
    label: str = Field(description="What an experiment or a view calls it.")
    owner: str | None
    task: str
    status: str
    about: dict[str, Any] = Field(description="Its summary, citation, dimensions and parameters.")
    page: str


class BuiltInProfile(Schema):
    does: str
    suits: str
    argument: list[str] = Field(description="Where epsilon is spent, and why that is private.")
    stages: dict[str, float] = Field(description="Each stage's share of epsilon.")
    sweeps: list[dict[str, Any]] = Field(description="Its error against each parameter.")


_OWN = {200: AlgorithmState, 400: Refusal, 401: Refusal, 404: Refusal}


@router.post(
    "/algorithms",
    auth=TokenAuth(),
    response={(200, 201): AlgorithmState, (400, 401, 429, 503): Refusal},
)
@Limit("uploads", costly=True)
def submit_algorithm(
    request: HttpRequest, file: File[UploadedFile], options: Form[Submission]
) -> Status[dict[str, Any]]:
    """Queue a Python file or an archive for review. Published code is under the MIT licence.

    Content that you submitted before under this name answers 200, with that version.
    """
    check_fields(request, list(Submission.model_fields))
    package, name = read_program(file, options.name)
    contestant, is_new = contestants.enter(package, name, signed_in(request), draft=options.draft)
    return Status(201 if is_new else 200, describe(contestant))


@router.get("/algorithms/{int:algorithm_id}", response=_OWN, **OPEN)
@unlimited
def get_algorithm(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """An algorithm's stages, audit and standings. Only a draft takes a token: its owner's."""
    return describe(get_object_or_404(Contestant.objects.visible_to(request.user), pk=algorithm_id))


@router.get("/algorithms", response={200: page_of(ListedAlgorithm), **REFUSALS}, **OPEN)
@unlimited
def list_algorithms(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Submissions and built-ins, newest first. With a token, your drafts too."""
    visible = Contestant.objects.visible_to(request.user).select_related("review", "owner")
    return paging.of(visible.order_by("-pk"), lambda page: map(_listed, page))


def _listed(each: Contestant) -> dict[str, Any]:
    return {name: getattr(each, name) for name in ("id", "name", "version", "task", "about")} | {
        "label": label_of(each),
        "owner": each.owner and each.owner.username,
        "status": each.review.status,
        "page": each.get_absolute_url(),
    }


@router.get("/algorithms/{int:algorithm_id}/source", **OPEN)
@unlimited
def download_source(request: HttpRequest, algorithm_id: int) -> HttpResponseBase:
    """A submission's code, or a built-in's module."""
    visible = Contestant.objects.visible_to(request.user)
    return source_response(get_object_or_404(visible, pk=algorithm_id))


@router.get("/algorithms/{int:algorithm_id}/profile", response={200: BuiltInProfile, 404: Refusal})
@unlimited
def get_profile(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """What a built-in does, how it splits its budget, and what its parameters change."""
    built_in = get_object_or_404(Contestant, pk=algorithm_id, owner=None)
    profile, score = profile_of(built_in), f"{get_task(built_in.task).ranked_by}_mean"
    sweeps = [
        {"parameter": panel.name, "value": place.x, "dataset": each.label, "trials": each.trials}
        | {score: each.row.get(score)}
        for panel in profile.sweeps
        for place in panel.places
        for each in place.results
    ]
    return vars(profile) | {"sweeps": sweeps}


@router.post("/algorithms/{int:algorithm_id}/publish", auth=TokenAuth(), response=_OWN)
@Limit("compute")
def publish_algorithm(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """Make a draft of yours public."""
    contestant = get_object_or_404(signed_in(request).submissions, pk=algorithm_id)
    contestants.publish(contestant)
    return describe(contestant)


@router.delete("/algorithms/{int:algorithm_id}", auth=TokenAuth(), response=_OWN)
@unlimited
def withdraw_algorithm(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """Withdraw a version of yours, and delete its code, logs and results."""
    contestant = get_object_or_404(signed_in(request).submissions, pk=algorithm_id)
    contestants.withdraw(contestant)
    return describe(contestant)
