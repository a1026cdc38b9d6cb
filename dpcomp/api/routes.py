"""Anyone may read. Changing anything takes a token, from your account's page or `dpcomp token`."""

import functools
from typing import Any

from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, NinjaAPI, Router, Schema, Status, UploadedFile
from ninja.errors import AuthenticationError, ValidationError

from dpcomp.accounts.access import signed_in
from dpcomp.api import algorithms
from dpcomp.api.options import JobOptions, labelled_task
from dpcomp.api.shared import Refusal, TokenAuth, check_fields
from dpcomp.catalog.uploads import read_dataset, store_dataset
from dpcomp.errors import InputError
from dpcomp.experiments import progress
from dpcomp.experiments.labelled import companions_of, submit_labelled
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import plan_ranges

# The interactive documentation page would load its scripts from another host.
api = NinjaAPI(title="DPComp", version="1", description=__doc__, docs_url=None)


class Created(Schema):
    id: int
    experiment: int


class ExperimentState(Schema):
    id: int
    dataset: int
    status: progress.Status
    trials_done: int
    trials_total: int
    notes: list[str]
    results: list[dict[str, Any]] = Field(description="The rows of the task's command, so far.")
    companions: dict[str, int] = Field(
        description="The experiments behind the dashboard's other figures, by what each varies."
    )


@api.post("/datasets", auth=TokenAuth(), response={201: Created, 400: Refusal, 401: Refusal})
def create_dataset(
    request: HttpRequest, file: File[UploadedFile], options: Form[JobOptions]
) -> Status[Created]:
    """Store a table or a .npy of counts, publish it, and start its evaluation."""
    owner = signed_in(request)
    task = labelled_task(options)
    known = (task.options if task else Options).parsers()
    parsers = [name for name in known if name in JobOptions.model_fields]
    check_fields(request, ["task", *parsers, *([] if task else ["workload"])])
    given = options.model_dump(include=set(parsers))
    if task:
        wanted = task.options.parse(**given)
        dataset = read_dataset(file, owner)
        labelled = task.plan(dataset.open(), wanted, None, with_sweeps=True)
        submit = functools.partial(submit_labelled, labelled)
    else:
        parsed = Options.parse(**given)
        dataset = read_dataset(file, owner)
        submit = functools.partial(
            submit_ranges, plan_ranges(dataset.open(), parsed, options.workload)
        )
    with transaction.atomic():
        experiment = submit(store_dataset(dataset), owner)
    return Status(201, Created(id=dataset.pk, experiment=experiment.pk))


@api.get("/experiments/{int:experiment_id}", response={200: ExperimentState, 404: Refusal})
def get_experiment(request: HttpRequest, experiment_id: int) -> dict[str, Any]:
    """An experiment's progress, and its results so far."""
    experiment = get_object_or_404(Experiment, pk=experiment_id, dataset__public=True)
    facts = {"id": experiment.pk, "dataset": experiment.dataset_id, "notes": experiment.notes}
    companions = {name: each.pk for name, each in companions_of(experiment).items()}
    return facts | vars(progress.progress_of(experiment)) | {"companions": companions}


api.add_router("", algorithms.router)

# A router of its own is tried after every route above, wherever a later one is written.
_fallback = Router()
api.add_router("", _fallback)


@_fallback.api_operation(
    ["GET", "POST", "PUT", "PATCH", "DELETE"], "/{path:rest}", include_in_schema=False
)
def _unknown_address(request: HttpRequest, rest: str) -> HttpResponse:
    return JsonResponse({"detail": "There is no such address. See openapi.json."}, status=404)


@api.exception_handler(InputError)
def _refuse_input(request: HttpRequest, error: InputError) -> HttpResponse:
    return JsonResponse({"detail": str(error), "field": error.field}, status=error.http_status)


@api.exception_handler(ValidationError)
def _refuse_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    field, reason = error.errors[0]["loc"][-1], error.errors[0]["msg"]
    return _refuse_input(
        request, InputError(f"{field}: {reason}. Send multipart form data.", field)
    )


@api.exception_handler(AuthenticationError)
def _refuse_stranger(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = (
        "Send the header “Authorization: Bearer TOKEN”, with a token from your account's page or "
        "from dpcomp token."
    )
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})
