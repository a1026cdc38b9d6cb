import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test import Client

import dpcomp
from dpcomp.accounts.access import issue_token
from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Problem

pytestmark = pytest.mark.django_db

OPTIONS = {"columns": "age,balance", "domain": "8x4", "bounds": "18:49,-8:7", "trials": "6"}
OPTIONS |= {"algorithms": "identity,ugrid", "epsilons": "0.1,1"}


@pytest.fixture
def post(owner, people):
    def post(content=people, token=None, **changes):
        token = issue_token(owner) if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        file = {} if content is None else {"file": SimpleUploadedFile("people.csv", content)}
        client = Client(enforce_csrf_checks=True, headers=headers)
        return client.post("/api/v1/datasets", OPTIONS | file | changes)

    return post


def test_an_upload_gives_the_figures_of_a_local_run(post, client, drain, people):
    created = post().json()
    assert created["id"] == Dataset.objects.get().pk
    path = f"/api/v1/experiments/{created['experiment']}"
    keys = ["status", "trials_done", "trials_total", "results"]
    assert [*map(client.get(path).json().get, keys)] == ["queued", 0, 24, []]
    drain()
    *state, results = map(client.get(path).json().get, keys)
    assert state == ["done", 24, 24]
    local = dpcomp.run(pd.read_csv(io.BytesIO(people)), **OPTIONS)
    assert (
        pd.DataFrame(results).drop(columns="cpu_seconds").equals(local.drop(columns="cpu_seconds"))
    )


@pytest.mark.parametrize("token", ["", "dpcomp_wrong"])
def test_an_upload_needs_a_token(post, token):
    response = post(token=token)
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert "dpcomp token" in response.json()["detail"]
    assert not Dataset.objects.exists()


def test_a_browser_session_is_no_token(as_owner):
    assert as_owner.post("/api/v1/datasets").status_code == 401


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"content": None}, "file"),
        ({"content": b""}, "file"),
        ({"columns": "nobody"}, "columns"),
        ({"bounds": "9:1,0:1"}, "bounds"),
        ({"domain": "8"}, "domain"),
        ({"epsilons": "0"}, "epsilons"),
        ({"trials": "99999"}, "trials"),
        ({"epsilon": "0.5"}, "epsilon"),
        ({"columns": ["age", "balance"]}, "columns"),
        ({"workload": io.BytesIO(b"lo,hi\n0,1\n")}, "workload"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(post, changes, field):
    response = post(**changes)
    assert (response.status_code, response.json()["field"]) == (400, field)
    assert not (Dataset.objects.exists() or Problem.objects.exists())


def test_a_path_is_never_opened(post, tmp_path):
    path = tmp_path / "ranges.csv"
    path.write_text("lo0,hi0,lo1,hi1\n0,1,0,1\n")
    assert "There is no workload" in post(workload=str(path)).json()["detail"]
    assert "There is no algorithm" in post(algorithms=str(path)).json()["detail"]


@pytest.mark.parametrize("path", ["experiments/7", f"experiments/{10**30}", "experiments/x", "no"])
def test_what_is_missing_is_a_404_in_json(client, path):
    response = client.get(f"/api/v1/{path}")
    assert response.status_code == 404
    assert response.json()["detail"]


def test_openapi_describes_the_routes(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    needed = {"TokenAuth": []}
    assert paths["/api/v1/datasets"]["post"]["security"] == [needed]
    assert paths["/api/v1/experiments/{experiment_id}"]["get"]["security"] == [needed, {}]


def test_healthz_follows_the_database(client, monkeypatch):
    def refuse():
        raise OperationalError

    assert client.get("/healthz").json() == {"status": "ok"}
    with monkeypatch.context() as outage:
        outage.setattr("django.db.connection.cursor", refuse)
        assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize(
    ("extra", "status"), [({"folds": ""}, 201), ({"folds": "3"}, 400), ({"fodls": ""}, 400)]
)
def test_only_a_blank_field_of_another_task_is_passed_over(api, dataset, extra, status):
    options = {"columns": "age", "algorithms": "identity"} | extra
    assert api.post(f"/api/v1/datasets/{dataset.pk}/experiments", options).status_code == status
