"""The picture of an answer of the adviser."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit
from dpcomp.api.shared import REFUSALS, TokenAuth
from dpcomp.errors import InputError
from dpcomp.experiments.advice import questions_of
from dpcomp.tasks.ranges import TASK
from dpcomp.tasks.ranges.advice.stored import release_of

router = Router(tags=["Advice"], auth=TokenAuth())


class Picture(Schema):
    axes: list[dict[str, Any]]
    true: list[Any]
    simulated_release: list[Any] = Field(description="From a known seed, so it protects nobody.")


@router.get("/advice/{int:advice_id}/release", response={200: Picture, **REFUSALS})
@Limit("previews", costly=True)
def get_release(request: HttpRequest, advice_id: int) -> dict[str, Any]:
    """The release at the 95th percentile of an answer, beside the true counts."""
    advice = get_object_or_404(questions_of(signed_in(request)), pk=advice_id)
    if advice.task_name != TASK.name:
        raise InputError("Only advice on range queries has a picture.")
    if not advice.answer:
        raise InputError("This question has no answer yet.")
    truth, estimate = release_of(advice, advice.answer["candidates"][0])
    return {"axes": advice.axes, "true": truth.tolist(), "simulated_release": estimate.tolist()}
