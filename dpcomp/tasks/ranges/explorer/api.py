"""Queueing what a view lacks, its shapes, and the findings."""

from itertools import starmap
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.explorer import Address, Explored, address_in, get_view
from dpcomp.api.shared import IGNORING_WRONG_TOKEN, REFUSALS, Paging, Refusal, TokenAuth, page_of
from dpcomp.errors import InputError
from dpcomp.explorer.models import Shape
from dpcomp.tasks.ranges.explorer.case_index import counted_domains
from dpcomp.tasks.ranges.explorer.exploration import RangeExploration
from dpcomp.tasks.ranges.explorer.filing import index_new
from dpcomp.tasks.ranges.explorer.findings import Findings
from dpcomp.tasks.ranges.explorer.missing_trials import stop_filling
from dpcomp.tasks.ranges.explorer.view import read_view

router = Router(tags=["Explorer"])


class ListedShape(Schema):
    id: int
    dataset: int
    title: str
    columns: list[str]
    domain: list[int] = Field(description="The finest.")


class Found(Schema):
    contests: int = Field(description="The stored cases that were read.")
    notes: list[str] = Field(description="What the address asked for and the view lacks.")
    epsilons: list[float]
    winners: list[dict[str, Any]] = Field(description="For each dataset, a cell for each epsilon.")
    losses: list[dict[str, Any]] = Field(description="Where Identity and Uniform win.")
    exchanges: list[dict[str, Any]] = Field(description="One signal, reached at two scales.")
    hard_cases: list[dict[str, Any]]


_QUEUEING: dict[str, Any] = {"auth": TokenAuth(), "response": {200: Explored, **REFUSALS}}


@router.post("/explorer/compute", **_QUEUEING)
@Limit("compute", costly=True)
def compute(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Queue what a view of range queries lacks, ahead of background work."""
    RangeExploration(read_view(address_in(request, address), request.user)).compute(
        signed_in(request)
    )
    return get_view(request, address)


@router.post("/explorer/settle", **_QUEUEING)
@Limit("compute", costly=True)
def settle(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Run more trials of the algorithms that are undecided at the held values."""
    RangeExploration(read_view(address_in(request, address), request.user)).settle(
        signed_in(request)
    )
    return get_view(request, address)


@router.post("/explorer/stop", **_QUEUEING)
@unlimited
def stop(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Cancel all that your views have queued."""
    stop_filling(signed_in(request))
    return get_view(request, address)


@router.get("/shapes", response={200: page_of(ListedShape), 400: Refusal}, **IGNORING_WRONG_TOKEN)
@unlimited
def list_shapes(request: HttpRequest, paging: Query[Paging]) -> Any:
    """The histograms that views of range queries compare, newest first."""
    index_new()
    shapes = Shape.objects.visible_to(request.user).select_related("dataset").order_by("-pk")
    return paging.of(
        shapes, lambda page: starmap(_listed, counted_domains(page, request.user).items())
    )


def _listed(shape: Shape, domains: list[tuple[int, ...]]) -> dict[str, Any]:
    facts = {"id": shape.pk, "dataset": shape.dataset_id, "title": str(shape)}
    return facts | {"columns": shape.columns, "domain": domains[-1]}


@router.get("/findings", response={200: Found, (400, 404): Refusal}, **IGNORING_WRONG_TOKEN)
@Limit(costly=True)
def get_findings(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Who wins where, who loses to the baselines, exchangeability, and the hard cases."""
    if address.metric not in ("", "rmse"):
        raise InputError("Findings are about the mean error. Leave the metric out.", "metric")
    return Findings(read_view(address_in(request, address), request.user)).all()
