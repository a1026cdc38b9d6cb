"""Leaderboards, and the benchmarks that users define."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.shared import (
    IGNORING_WRONG_TOKEN,
    OPEN,
    REFUSALS,
    Paging,
    Refusal,
    TokenAuth,
    check_fields,
    page_of,
)
from dpcomp.catalog.models import Viewer
from dpcomp.contests import defining
from dpcomp.contests.boards import named_board, visible_benchmark
from dpcomp.contests.models import CustomBenchmark

router = Router(tags=["Benchmarks"])


class Standings(Schema):
    name: str
    title: str
    task: str
    trials: int
    cases: list[str]
    entries: list[dict[str, Any]] = Field(description="Best first, then the unranked.")


class DefinedBenchmark(Schema):
    name: str
    owner: str
    public: bool
    page: str
    definition: dict[str, Any] = Field(description="Only its owner gets the hidden cases.")


def _described(each: CustomBenchmark, viewer: Viewer) -> dict[str, Any]:
    return {
        "name": each.name,
        "owner": each.owner.username,
        "public": each.public,
        "page": each.get_absolute_url(),
        "definition": defining.definition_for(each, viewer),
    }


@router.get("/leaderboards/{name}", response={200: Standings, 404: Refusal}, **IGNORING_WRONG_TOKEN)
@unlimited
def get_leaderboard(request: HttpRequest, name: str) -> dict[str, Any]:
    """The standings on a benchmark, by its name. A private one takes its owner's token."""
    board, _ = named_board(name, request.user)
    about = {key: getattr(board.benchmark, key) for key in ("name", "title", "task", "trials")}
    return about | {"cases": [x.title for x in board.benchmark.cases], "entries": board.rows()}


@router.post("/benchmarks", auth=TokenAuth(), response={(200, 201): DefinedBenchmark, **REFUSALS})
@Limit("compute", costly=True)
def define_benchmark(request: HttpRequest, file: File[UploadedFile]) -> Status[dict[str, Any]]:
    """From TOML or JSON. It is private at first. A definition that you sent before answers 200."""
    check_fields(request, ["file"])
    benchmark, is_new = defining.define(defining.read_definition(file), signed_in(request))
    return Status(201 if is_new else 200, _described(benchmark, request.user))


@router.get("/benchmarks", response={200: page_of(DefinedBenchmark), **REFUSALS}, **OPEN)
@unlimited
def list_benchmarks(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Those that users have published, newest first. With a token, your private ones too."""
    visible = CustomBenchmark.objects.visible_to(request.user).select_related("owner")
    return paging.of(
        visible.order_by("-pk"), lambda page: (_described(x, request.user) for x in page)
    )


@router.get("/benchmarks/{slug:name}", response={200: DefinedBenchmark, **REFUSALS}, **OPEN)
@unlimited
def get_benchmark(request: HttpRequest, name: str) -> dict[str, Any]:
    """A user's benchmark, with its definition."""
    return _described(visible_benchmark(name, request.user), request.user)


@router.post(
    "/benchmarks/{slug:name}/publish",
    auth=TokenAuth(),
    response={200: DefinedBenchmark, **REFUSALS},
)
@Limit("compute")
def publish_benchmark(request: HttpRequest, name: str) -> dict[str, Any]:
    """Show everyone its options, the names of its public data, and its leaderboard."""
    defining.publish(benchmark := get_object_or_404(signed_in(request).benchmarks, name=name))
    return _described(benchmark, request.user)


@router.delete("/benchmarks/{slug:name}", auth=TokenAuth(), response={204: None, **REFUSALS})
@unlimited
def delete_benchmark(request: HttpRequest, name: str) -> Status[None]:
    """With its results. A contest on it that is not decided yet is cancelled."""
    get_object_or_404(signed_in(request).benchmarks, name=name).delete()
    return Status(204, None)
