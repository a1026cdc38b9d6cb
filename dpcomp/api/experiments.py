"""Following, stopping and retrying experiments, and taking their results away."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Form, Query, Router, Schema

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
from dpcomp.api.visibility import Seen, Visibility, seen, visibility_of
from dpcomp.experiments import control, downloads, overview, progress
from dpcomp.experiments.finding import names_huge_experiment, visible_experiment
from dpcomp.experiments.publishing import publish_experiment, unpublish_experiment

router = Router(tags=["Experiments"])


class ExperimentState(Schema):
    id: int
    dataset: int
    visibility: str
    status: overview.Status
    trials_done: int
    trials_total: int
    notes: list[str]
    results: list[dict[str, Any]] = Field(description="The rows of the task's command, so far.")
    companions: dict[str, int] = Field(
        description="The experiments behind the dashboard's other figures, by what each varies."
    )


class ListedExperiment(Schema):
    id: int
    dataset: int
    task: str
    owner: str | None
    visibility: str
    options: dict[str, Any]
    status: overview.Status
    trials_done: int = Field(description="With those of its companions.")
    trials_total: int
    created: datetime
    page: str


class Narrowing(Paging):
    dataset: int | None = Field(None, ge=1, lt=2**63)
    owner: str = Field("", description="A user's name.", pattern=r"^[^\x00]*$")


class SiteStatus(Schema):
    workers: int
    busy_workers: int
    trial_workers: int = Field(description="Those that run the built-in algorithms.")
    sandbox_workers: int = Field(description="Those that run submitted code.")
    supervisors: int = Field(description="Processes that queue the background work. Run one.")
    broker: dict[str, bool | str] = Field(description="Its kind, and whether it answers.")
    backlog: dict[str, dict[str, int | float]] = Field(
        description="Batches, trials and a rough number of seconds, awaited and in the background."
    )
    reviews: int = Field(description="Algorithms that are under review, or wait for it.")
    questions: int = Field(description="Those that the adviser has not yet answered.")
    failed_batches: int


def _listed(state: overview.Listed) -> dict[str, Any]:
    each = state.experiment
    return vars(state) | {
        **{name: getattr(each, name) for name in ("id", "task", "options", "created")},
        "dataset": each.dataset_id,
        "owner": each.owner and each.owner.username,
        "visibility": visibility_of(each),
        "page": each.get_absolute_url(),
    }


@router.get(
    "/experiments", response={200: page_of(ListedExperiment), 400: Refusal}, **IGNORING_WRONG_TOKEN
)
@unlimited
def list_experiments(request: HttpRequest, asked: Query[Narrowing]) -> Any:
    """Newest first. With a token, your private ones too."""
    wanted = {"dataset": asked.dataset, "owner__username": asked.owner}
    found = overview.listed_experiments(request.user).filter(
        **{k: v for k, v in wanted.items() if v}
    )
    return asked.of(found, lambda page: map(_listed, overview.states_of(page)))


@router.get(
    "/experiments/{int:experiment_id}",
    response={200: ExperimentState, 404: Refusal},
    **IGNORING_WRONG_TOKEN,
)
@Limit(costly=names_huge_experiment)
def get_experiment(request: HttpRequest, experiment_id: int) -> dict[str, Any]:
    """An experiment's progress, and its results so far. A private one takes its owner's token."""
    control.wake_experiment(experiment := visible_experiment(request, experiment_id))
    facts = {
        "id": experiment.pk,
        "dataset": experiment.dataset_id,
        "visibility": visibility_of(experiment),
        "notes": experiment.notes_for(request.user),
    }
    companions = {name: each.pk for name, each in experiment.named_companions().items()}
    return facts | vars(progress.progress_of(experiment)) | {"companions": companions}


_CHANGING: dict[str, Any] = {"auth": TokenAuth(), "response": {200: ExperimentState, **REFUSALS}}


@router.post("/experiments/{int:experiment_id}/cancel", **_CHANGING)
@unlimited
def cancel_experiment(request: HttpRequest, experiment_id: int) -> dict[str, Any]:
    """Stop an experiment of yours. Its finished trials stay."""
    control.cancel(visible_experiment(request, experiment_id, owner=signed_in(request)))
    return get_experiment(request, experiment_id)


@router.post("/experiments/{int:experiment_id}/retry", **_CHANGING)
@Limit("compute")
def retry_experiment(request: HttpRequest, experiment_id: int) -> dict[str, Any]:
    """Queue the failed or cancelled trials of an experiment of yours."""
    control.retry(visible_experiment(request, experiment_id, owner=signed_in(request)))
    return get_experiment(request, experiment_id)


@router.post(
    "/experiments/{int:experiment_id}/visibility",
    auth=TokenAuth(),
    response={200: Seen, **REFUSALS},
)
@Limit("compute")
def set_experiment_visibility(
    request: HttpRequest, experiment_id: int, shown: Form[Visibility]
) -> dict[str, Any]:
    """Publish an experiment of yours, or make it private.

    A dataset of yours is published with it, and is private again after its last public experiment.
    """
    experiment = visible_experiment(
        request, experiment_id, owner=signed_in(request), explored=False
    )
    check_fields(request, ["visibility"])
    (publish_experiment if shown.wants_public() else unpublish_experiment)(experiment)
    return seen(experiment.dataset, experiment)


@router.get("/experiments/{int:experiment_id}/results.csv", **IGNORING_WRONG_TOKEN)
@Limit(costly=True)
def download_results(request: HttpRequest, experiment_id: int) -> HttpResponseBase:
    """The results so far, as CSV."""
    return downloads.results_response(visible_experiment(request, experiment_id))


@router.get("/experiments/{int:experiment_id}/bundle", **OPEN)
@Limit("previews", costly=True)
def download_bundle(request: HttpRequest, experiment_id: int) -> HttpResponseBase:
    """A zip file for dpcomp replay. A labelled table is in it only for its owner."""
    return downloads.bundle_response(
        visible_experiment(request, experiment_id, lead=None), request.user
    )


@router.get("/status", response=SiteStatus)
@unlimited
def get_status(request: HttpRequest) -> dict[str, Any]:
    """The workers, and the work that waits for them."""
    return overview.site_status()
