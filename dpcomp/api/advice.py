"""Asking the adviser, and fetching its answer."""

from typing import Any, Literal

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from dpcomp.accounts.access import signed_in
from dpcomp.api.datasets import open_dataset
from dpcomp.api.options import ReadingOptions
from dpcomp.api.shared import REFUSALS, Paging, TokenAuth, page_of, text_fields
from dpcomp.api.workloads import chosen_workload
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.errors import InputError
from dpcomp.experiments.advice import ask, questions_of, release_of
from dpcomp.experiments.models import Advice
from dpcomp.jobs.advice import Question, plan_advice
from dpcomp.jobs.options import Options
from dpcomp.jobs.reading import given_overrides

router = Router(tags=["Advice"], auth=TokenAuth())


class Asked(ReadingOptions):  # type: ignore[misc]
    dataset: int | None = Field(
        None, ge=1, lt=2**63, description="A stored one, in place of a file."
    )
    max_error: str = Field("", description="In records, as in 50, or as a share, as in 1%.")
    epsilon: str = Field("", description="In place of max_error: the best algorithms at this one.")
    public_count: bool = Field(False, description="The number of records costs no epsilon.")
    columns: str = ""
    weight: str = ""
    bounds: str = ""
    domain: str = ""
    scale: str = ""
    workload: str = ""
    algorithms: str = ""
    epsilons: str = Field("", description="The range to search, as HI or LO,HI.")
    trials: str = Field("", description="Fresh trials to confirm with. At least 400 are run.")
    seed: str = ""


class AdviceState(Schema):
    id: int
    dataset: int
    options: dict[str, Any]
    status: Literal["queued", "running", "done", "failed"]
    reason: str = Field(description="Why it failed.")
    trials_done: int
    answer: dict[str, Any] | None = Field(description="What dpcomp recommend prints as JSON.")
    page: str


class Picture(Schema):
    axes: list[dict[str, Any]]
    true: list[Any]
    simulated_release: list[Any] = Field(description="From a known seed, so it protects nobody.")


def _state(advice: Advice) -> dict[str, Any]:
    own = ("id", "options", "status", "reason", "trials_done", "answer")
    facts = {name: getattr(advice, name) for name in own}
    return facts | {"dataset": advice.dataset_id, "page": advice.get_absolute_url()}


@router.post("/advice", response={201: AdviceState, **REFUSALS})
def ask_adviser(
    request: HttpRequest, asked: Form[Asked], file: File[UploadedFile | None] = None
) -> Status[dict[str, Any]]:
    """Find the smallest epsilon for an error, or the best algorithms for an epsilon.

    A file is stored as a private dataset. Only you see it, and the answer.
    """
    owner, given = signed_in(request), text_fields(request, asked)
    if bool(file) == bool(asked.dataset):
        raise InputError("Send either a file, or the id of a dataset.", "file")
    if not file and (named := given_overrides(given)):
        raise InputError("A stored dataset's reading has a route of its own.", min(named))
    question = Question.parse(
        asked.max_error, asked.epsilon, given.pop("epsilons"), asked.public_count
    )
    options = Options.parse(**{name: given[name] for name in Options.parsers() if name in given})
    dataset = (
        read_dataset(file, owner, given) if file else open_dataset(request, asked.dataset or 0)
    )
    workload, workload_file = chosen_workload(asked.workload)
    job, run = plan_advice(dataset.open(), options, question, workload)
    with transaction.atomic():
        advice = ask(job, run, store_dataset(dataset) if file else dataset, owner, workload_file)
    return Status(201, _state(advice))


@router.get("/advice", response={200: page_of(AdviceState), **REFUSALS})
def list_advice(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Your questions, newest first."""
    own = questions_of(signed_in(request)).order_by("-pk")
    return paging.of(own, lambda page: map(_state, page))


@router.get("/advice/{int:advice_id}", response={200: AdviceState, **REFUSALS})
def get_advice(request: HttpRequest, advice_id: int) -> dict[str, Any]:
    """A question's progress, and then its answer."""
    return _state(get_object_or_404(questions_of(signed_in(request)), pk=advice_id))


@router.delete("/advice/{int:advice_id}", response={204: None, **REFUSALS})
def delete_advice(request: HttpRequest, advice_id: int) -> Status[None]:
    """Delete a question of yours. Work on it stops."""
    get_object_or_404(signed_in(request).advice, pk=advice_id).delete()
    return Status(204, None)


@router.get("/advice/{int:advice_id}/release", response={200: Picture, **REFUSALS})
def get_release(request: HttpRequest, advice_id: int) -> dict[str, Any]:
    """The release at the 95th percentile of an answer, beside the true counts."""
    advice = get_object_or_404(questions_of(signed_in(request)), pk=advice_id)
    if not advice.answer:
        raise InputError("This question has no answer yet.")
    truth, estimate = release_of(advice, advice.answer["candidates"][0])
    return {"axes": advice.axes, "true": truth.tolist(), "simulated_release": estimate.tolist()}
