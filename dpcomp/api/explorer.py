"""The explorer's figures and findings, at the addresses that its pages use."""

from itertools import starmap
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from dpcomp.accounts.access import signed_in
from dpcomp.api.shared import (
    IGNORING_WRONG_TOKEN,
    REFUSALS,
    Paging,
    Refusal,
    TokenAuth,
    check_fields,
    page_of,
)
from dpcomp.errors import InputError
from dpcomp.explorer.findings import Findings
from dpcomp.explorer.gaps import stop_filling
from dpcomp.explorer.index import index_new
from dpcomp.explorer.looks import look_at
from dpcomp.explorer.metrics import METRICS
from dpcomp.explorer.models import Shape
from dpcomp.explorer.range_scene import RangeLook
from dpcomp.explorer.spots import counted_domains
from dpcomp.explorer.view import read_view

router = Router(tags=["Explorer"])

_METRICS = "; ".join(f"{task}: {', '.join(metrics)}" for task, metrics in METRICS.items())


class Address(Schema):
    task: str = Field("", description="ranges-1d, ranges-2d, ensembles or resampling.")
    data: str = Field("", description="The held shape's id. For a labelled task, an experiment's.")
    shapes: str = Field("", description="The ids to compare, with commas.")
    algorithms: str = Field("", description="With commas. Default: every private one.")
    workload: str = Field("", description="A standard name, or the key of a shared one.")
    metric: str = Field("", description=f"{_METRICS}.")
    scale: str = Field("", description="Records to draw, or “own” for the data as it is.")
    epsilon: str = ""
    domain: str = ""
    seed: str = ""
    sites: str = Field("", description="resampling: the held number of sites.")
    learner: str = Field("", description="resampling: the held learner.")
    pick: str = Field("", description="The algorithm that a page highlights.")


class Explored(Schema):
    view: dict[str, str] = Field(description="The address, with what was chosen by default.")
    results: list[dict[str, Any]] = Field(description="The points of the three figures.")
    notes: list[str] = Field(description="What the address asked for and the view lacks.")
    awaited: int = Field(0, description="Points that are queued ahead of the background.")
    background: int = 0
    missing: int = Field(0, description="Points that are neither computed nor queued.")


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


def _asked(request: HttpRequest, address: Address) -> dict[str, str]:
    if unknown := request.GET.keys() - Address.model_fields:
        known = ", ".join(Address.model_fields)
        raise InputError(f"There is no option “{min(unknown)}”. Choose from {known}.", min(unknown))
    check_fields(request, [])
    return address.model_dump()


@router.get("/explorer", response={200: Explored, (400, 404): Refusal}, **IGNORING_WRONG_TOKEN)
def explore(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """The points of a view, each with its number of trials."""
    look = look_at(_asked(request, address), request.user)
    backlog = vars(look.backlog()) if isinstance(look, RangeLook) else {}
    scene = look.scene
    return backlog | {"view": scene.address, "results": scene.rows(), "notes": scene.notes}


_QUEUEING: dict[str, Any] = {"auth": TokenAuth(), "response": {200: Explored, **REFUSALS}}


@router.post("/explorer/compute", **_QUEUEING)
def compute(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Queue what a view of range queries lacks, ahead of background work."""
    RangeLook(read_view(_asked(request, address), request.user)).compute(signed_in(request))
    return explore(request, address)


@router.post("/explorer/settle", **_QUEUEING)
def settle(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Run more trials of the algorithms that are too close to call at the held values."""
    RangeLook(read_view(_asked(request, address), request.user)).settle(signed_in(request))
    return explore(request, address)


@router.post("/explorer/stop", **_QUEUEING)
def stop(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Cancel all that your views have queued."""
    stop_filling(signed_in(request))
    return explore(request, address)


@router.get("/shapes", response={200: page_of(ListedShape), 400: Refusal}, **IGNORING_WRONG_TOKEN)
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
def get_findings(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """Who wins where, who loses to the baselines, exchangeability, and the hard cases."""
    if address.metric not in ("", "rmse"):
        raise InputError("Findings are about the mean error. Leave the metric out.", "metric")
    return Findings(read_view(_asked(request, address), request.user)).all()
