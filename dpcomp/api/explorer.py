"""The explorer's figures, at the addresses that its pages use."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from dpcomp.accounts.limits import Limit
from dpcomp.api.shared import (
    IGNORING_WRONG_TOKEN,
    Refusal,
    check_fields,
    text_schema,
)
from dpcomp.errors import InputError
from dpcomp.explorer.explorers import explore, explorers

router = Router(tags=["Explorer"])

_METRICS = "; ".join(f"{name}: {', '.join(each.metrics)}" for name, each in explorers().items())
_FIELDS = {
    "task": f"{', '.join(explorers())}.",
    "data": "The id of the held shape or, in a task without shapes, experiment.",
    "shapes": "The ids to compare, with commas.",
    "algorithms": "With commas. Default: every private one.",
    "metric": f"{_METRICS}.",
    "epsilon": "The held one.",
    "pick": "The algorithm that a page highlights.",
}
for _each in explorers().values():
    _FIELDS |= {name: f"{_each.task.name}: {text}" for name, text in _each.address_fields.items()}
Address: Any = text_schema("Address", _FIELDS)


class Explored(Schema):
    view: dict[str, str] = Field(description="The address, with what was chosen by default.")
    results: list[dict[str, Any]] = Field(description="The points of the three figures.")
    notes: list[str] = Field(description="What the address asked for and the view lacks.")
    awaited: int = Field(0, description="Points that are queued ahead of the background.")
    background: int = 0
    missing: int = Field(0, description="Points that are neither computed nor queued.")


def address_in(request: HttpRequest, address: Schema) -> dict[str, str]:
    if unknown := request.GET.keys() - Address.model_fields:
        known = ", ".join(Address.model_fields)
        raise InputError(f"There is no option “{min(unknown)}”. Choose from {known}.", min(unknown))
    check_fields(request, [])
    return address.model_dump()


@router.get("/explorer", response={200: Explored, (400, 404): Refusal}, **IGNORING_WRONG_TOKEN)
@Limit(costly=True)
def get_view(request: HttpRequest, address: Query[Address]) -> dict[str, Any]:
    """The points of a view, each with its number of trials."""
    exploration = explore(address_in(request, address), request.user)
    scene, waiting = exploration.scene, exploration.state().get("backlog")
    backlog = vars(waiting) if waiting else {}
    return backlog | {"view": scene.address, "results": scene.rows(), "notes": scene.notes}
