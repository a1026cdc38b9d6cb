"""Submitting algorithms, following their review, and reading the leaderboards."""

from typing import Any, Literal

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.api.shared import Refusal, TokenAuth, anyone, check_fields
from dpcomp.catalog.models import Contestant
from dpcomp.catalog.uploads import read_program
from dpcomp.experiments import contestants
from dpcomp.experiments.review_state import describe
from dpcomp.experiments.standings import leaderboard
from dpcomp.jobs.standard import BENCHMARKS

router = Router()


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


class Standings(Schema):
    name: str
    title: str
    task: str
    trials: int
    cases: list[str]
    entries: list[dict[str, Any]] = Field(description="Best first, then the unranked.")


_OWN = {200: AlgorithmState, 400: Refusal, 401: Refusal, 404: Refusal}


@router.post(
    "/algorithms",
    auth=TokenAuth(),
    response={(200, 201): AlgorithmState, (400, 401, 429, 503): Refusal},
)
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


@router.get("/algorithms/{int:algorithm_id}", auth=[TokenAuth(), anyone], response=_OWN)
def get_algorithm(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """An algorithm's stages, audit and standings. Only a draft takes a token: its owner's."""
    return describe(get_object_or_404(Contestant.objects.visible_to(request.user), pk=algorithm_id))


@router.post("/algorithms/{int:algorithm_id}/publish", auth=TokenAuth(), response=_OWN)
def publish_algorithm(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """Make a draft of yours public."""
    contestant = get_object_or_404(signed_in(request).submissions, pk=algorithm_id)
    contestants.publish(contestant)
    return describe(contestant)


@router.delete("/algorithms/{int:algorithm_id}", auth=TokenAuth(), response=_OWN)
def withdraw_algorithm(request: HttpRequest, algorithm_id: int) -> dict[str, Any]:
    """Withdraw a version of yours, and delete its code, logs and results."""
    contestant = get_object_or_404(signed_in(request).submissions, pk=algorithm_id)
    contestants.withdraw(contestant)
    return describe(contestant)


@router.get("/leaderboards/{name}", response={200: Standings, 404: Refusal})
def get_leaderboard(request: HttpRequest, name: str) -> dict[str, Any]:
    """The standings on ranges-1d-v1, ranges-2d-v1, ensembles-v1 or resampling-v1."""
    if not (benchmark := BENCHMARKS.get(name)):
        raise Http404
    about = {key: getattr(benchmark, key) for key in ("name", "title", "task", "trials")}
    cases = [case.title for case in benchmark.cases]
    return about | {"cases": cases, "entries": leaderboard(benchmark).rows()}
