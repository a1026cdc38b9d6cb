"""Asking the adviser, and fetching its answer."""

from typing import Any, Literal

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.api.options import ReadingOptions
from dpcomp.api.shared import REFUSALS, Paging, TokenAuth, page_of, text_fields, text_schema
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.errors import InputError
from dpcomp.experiments.advice import questions_of
from dpcomp.experiments.finding import dataset_to_evaluate
from dpcomp.experiments.models import Advice
from dpcomp.experiments.site_task import site_of
from dpcomp.planning.advisers import adviser_of, options_of_advisers
from dpcomp.planning.overrides import given_overrides
from dpcomp.planning.runs import RunContext
from dpcomp.released import DEFAULT_TASK, task_of

router = Router(tags=["Advice"], auth=TokenAuth())


class _Subject(ReadingOptions):  # type: ignore[misc]
    dataset: int | None = Field(
        None, ge=1, lt=2**63, description="A stored one, in place of a file."
    )
    task: str = Field("", description="Another task than range queries.")


_OPTIONS = {name: each for name, each in options_of_advisers().items() if not each.is_local}
QuestionFields: Any = text_schema(
    "QuestionFields", {name: each.described for name, each in _OPTIONS.items()}, _Subject
)


class AdviceState(Schema):
    id: int
    dataset: int
    options: dict[str, Any]
    status: Literal["queued", "running", "done", "failed"]
    reason: str = Field(description="Why it failed.")
    trials_done: int
    answer: dict[str, Any] | None = Field(description="What dpcomp recommend prints as JSON.")
    page: str


def _state(advice: Advice) -> dict[str, Any]:
    own = ("id", "options", "status", "reason", "trials_done", "answer")
    facts = {name: getattr(advice, name) for name in own}
    return facts | {"dataset": advice.dataset_id, "page": advice.get_absolute_url()}


@router.post("/advice", response={201: AdviceState, **REFUSALS})
@Limit("uploads", costly=True)
def ask_adviser(
    request: HttpRequest, asked: Form[QuestionFields], file: File[UploadedFile | None] = None
) -> Status[dict[str, Any]]:
    """Find the smallest epsilon for an error, or the best algorithms for an epsilon.

    A file is stored as a private dataset. Only you see it, and the answer.
    """
    owner, given = signed_in(request), text_fields(request, asked)
    if bool(file) == bool(given["dataset"]):
        raise InputError("Send either a file, or the id of a dataset.", "file")
    if not file and (named := given_overrides(given)):
        raise InputError("A stored dataset's reading has a route of its own.", min(named))
    adviser = adviser_of(task := task_of(given["task"].strip().lower() or DEFAULT_TASK))
    options = site_of(task).read_options({x: given[x] for x in _OPTIONS}, adviser.options)
    dataset = (
        read_dataset(file, owner, given) if file else dataset_to_evaluate(request, given["dataset"])
    )
    consultation, run = adviser.plan(options, RunContext(dataset.open()))
    with transaction.atomic():
        advice = site_of(task).ask(
            consultation, run, store_dataset(dataset) if file else dataset, owner
        )
    return Status(201, _state(advice))


@router.get("/advice", response={200: page_of(AdviceState), **REFUSALS})
@unlimited
def list_advice(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Your questions, newest first."""
    own = questions_of(signed_in(request)).order_by("-pk")
    return paging.of(own, lambda page: map(_state, page))


@router.get("/advice/{int:advice_id}", response={200: AdviceState, **REFUSALS})
@unlimited
def get_advice(request: HttpRequest, advice_id: int) -> dict[str, Any]:
    """A question's progress, and then its answer."""
    return _state(get_object_or_404(questions_of(signed_in(request)), pk=advice_id))


@router.delete("/advice/{int:advice_id}", response={204: None, **REFUSALS})
@unlimited
def delete_advice(request: HttpRequest, advice_id: int) -> Status[None]:
    """Delete a question of yours. Work on it stops."""
    get_object_or_404(signed_in(request).advice, pk=advice_id).delete()
    return Status(204, None)
