"""Hosting and entering contests."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.shared import (
    OPEN,
    REFUSALS,
    Paging,
    Refusal,
    TokenAuth,
    check_fields,
    page_of,
    text_fields,
    text_schema,
)
from dpcomp.catalog.models import Viewer
from dpcomp.catalog.uploads import read_program
from dpcomp.contests import entering, hosting
from dpcomp.contests.models import Contest
from dpcomp.contests.standings import boards_for, own_entries

router = Router(tags=["Contests"])
_DECLARED = hosting.ContestOptions.declared()
Hosting = text_schema("Hosting", {name: each.described for name, each in _DECLARED.items()})


class Entering(Schema):
    name: str = Field("", description="Default: the file's.")


class ListedContest(Schema):
    id: int
    title: str
    host: str
    status: Literal["upcoming", "open", "judging", "decided", "cancelled"]
    opens: datetime
    closes: datetime
    page: str


class ContestState(ListedContest):
    description: str
    benchmark: str | None = Field(description="Null once it is deleted.")
    target: float | None
    entries_per_day: int
    public: list[dict[str, Any]] = Field(description="The public board, best first.")
    final: list[dict[str, Any]] | None = Field(description="The result, once it is decided.")
    own_entries: list[dict[str, Any]] = Field(description="Those of the token's account.")


_STATE = {(200, 201): ContestState, (400, 401, 404, 429, 503): Refusal}


def _listed(each: Contest) -> dict[str, Any]:
    facts = {name: getattr(each, name) for name in ("id", "title", "status", "opens", "closes")}
    return facts | {"host": each.host.username, "page": each.get_absolute_url()}


def _state(contest: Contest, viewer: Viewer) -> dict[str, Any]:
    return {
        **_listed(contest),
        **{name: getattr(contest, name) for name in ("description", "target", "entries_per_day")},
        **boards_for(contest, viewer),
        "benchmark": contest.benchmark and contest.benchmark.name,
        "own_entries": own_entries(contest, viewer),
    }


@router.post("/contests", auth=TokenAuth(), response=_STATE)
@Limit("compute")
def host_contest(request: HttpRequest, options: Form[Hosting]) -> Status[dict[str, Any]]:  # type: ignore[valid-type]
    """The contest is public at once, and this publishes its benchmark's public cases."""
    given = hosting.ContestOptions.parse(**text_fields(request, options))
    contest, is_new = hosting.host(given, signed_in(request))
    return Status(201 if is_new else 200, _state(contest, request.user))


@router.get("/contests", response={200: page_of(ListedContest), **REFUSALS}, **OPEN)
@unlimited
def list_contests(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Newest first."""
    contests = Contest.objects.visible().select_related("host").order_by("-pk")
    return paging.of(contests, lambda page: map(_listed, page))


@router.get("/contests/{int:contest_id}", response={200: ContestState, **REFUSALS}, **OPEN)
@unlimited
def get_contest(request: HttpRequest, contest_id: int) -> dict[str, Any]:
    """With its boards."""
    return _state(get_object_or_404(Contest.objects.visible(), pk=contest_id), request.user)


@router.post("/contests/{int:contest_id}/entries", auth=TokenAuth(), response=_STATE)
@Limit("uploads", costly=True)
def enter_contest(
    request: HttpRequest, contest_id: int, file: File[UploadedFile], options: Form[Entering]
) -> Status[dict[str, Any]]:
    """The code stays private. That of your final entry is published under MIT, with the result."""
    check_fields(request, list(Entering.model_fields))
    contest = get_object_or_404(Contest.objects.visible(), pk=contest_id)
    _, is_new = entering.enter(contest, *read_program(file, options.name), signed_in(request))
    return Status(201 if is_new else 200, _state(contest, request.user))


@router.post(
    "/contests/{int:contest_id}/entries/{int:entry_id}/pick",
    auth=TokenAuth(),
    response={200: ContestState, **REFUSALS},
)
@Limit("compute")
def pick_entry(request: HttpRequest, contest_id: int, entry_id: int) -> dict[str, Any]:
    """Make it your final entry. Without a pick, that is your latest on the public board."""
    contest = get_object_or_404(Contest.objects.visible(), pk=contest_id)
    entering.pick(get_object_or_404(entering.entries_of(contest, signed_in(request)), pk=entry_id))
    return _state(contest, request.user)
