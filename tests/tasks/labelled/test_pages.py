import csv
import io
import json
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.accounts.access import issue_token
from dpcomp.bundled.table_examples import table_examples
from dpcomp.cli.main import main
from dpcomp.experiments.examples import evaluate_table_examples
from dpcomp.experiments.models import Batch, Experiment, Problem
from tests.dashboard.support import errors, figures, parse

pytestmark = pytest.mark.django_db

SWEEPS = {"specializations", "publisher", "code", "decoding", "width", "zeros"}
CLASSIFY = {"task": "ensembles", "epsilons": "0.1,30", "trials": "2"}
KDE = {"task": "resampling", "sites": "1,3", "learners": ["nb"], "trials": "2"}


def untouched(response):
    form = parse(response).select_one("form.evaluation")
    typed = form.select("input[type=text], input[type=hidden]")
    values = {each["name"]: each.get("value", "") for each in typed}
    values |= {each["name"]: each.text.replace("\n", "\r\n") for each in form.select("textarea")}
    for menu in form.select("select"):
        values[menu["name"]] = (menu.select_one("[selected]") or menu.option)["value"]
    for box in form.select("[checked]"):
        values.setdefault(box["name"], []).append(box["value"])
    return values


@pytest.fixture
def post(store, flowers, as_owner):
    def post(changes, content=flowers, to="evaluate"):
        address = store(content, "flowers.csv").get_absolute_url()
        form = untouched(as_owner.get(address, {"task": changes["task"]}))
        response = as_owner.post(address + to, form | changes)
        if response.status_code == 302:
            as_owner.post(f"{response.url}publish")
        return response

    return post


@pytest.mark.slow
def test_the_classification_dashboard_fills_in_with_baselines_on_every_figure(post, client, drain):
    page = post(CLASSIFY).url
    assert parse(client.get(page)).select_one("#progress")["data-status"] == "queued"
    drain()
    response = client.get(page)
    assert parse(response).select_one("#progress")["data-status"] == "done"
    drawn = figures(response)
    assert set(drawn) == {f"by-{name}" for name in {"epsilon", *SWEEPS}}
    for figure in drawn.values():
        baselines = {"Majority class", "Non-private tree", "Non-private boosting"}
        assert baselines <= {trace["name"] for trace in figure["data"]}
        for trace in figure["data"]:
            for query in trace.get("customdata", [])[-1:]:
                is_direct = "logistic" in query or "naive-bayes" in query
                said = "no table to show" if is_direct else "A simulation"
                assert said in client.get(f"{page}release?{query}").text
    assert "optimistic" in drawn["by-specializations"]["data"][-1]["name"]
    assert len(parse(response).select("#grid td strong")) == 3
    assert figures(client.get(f"{page}progress")) == drawn


def test_a_downloaded_table_holds_the_training_records_under_their_names(post, client, drain):
    one_pair = {"schemes": ["curatorens"], "epsilons": "1e6", "features": "colour", "trials": "1"}
    page = post(CLASSIFY | one_pair | {"size": "120", "classes": "2"}).url
    drain()
    query = figures(client.get(page))["by-epsilon"]["data"][0]["customdata"][0]
    download = client.get(f"{page}table.csv?{query}")
    assert "simulated" in download["Content-Disposition"]
    table = pd.read_csv(io.StringIO(download.text), index_col="colour")
    assert list(table.index) == ["blue", "pink", "red"]
    assert table.sum().to_dict() == {"simulated count of rose": 48, "simulated count of aster": 48}
    assert client.get(f"{page}table.csv?{query}&table=2").status_code == 404
    assert client.get(f"{page}release.csv?{query}").status_code == 404


def test_the_kde_dashboard_warns_and_shows_the_points(post, client, drain):
    page = post(KDE).url
    assert "no differential privacy guarantee" in client.get(page).text
    drain()
    drawn = figures(client.get(page))
    assert set(drawn) == {"phi", "leakage", "pooling", "trade-off"}
    query = drawn["phi"]["data"][0]["customdata"][1]
    points = figures(client.get(f"{page}?{query}&x=2"))
    for name in ("original", "resampled"):
        assert [len(trace["x"]) for trace in points[name]["data"]] == [60] * 3
        assert points[name]["layout"]["xaxis"]["title"]["text"] == "width"
    assert points["original"]["data"] != points["resampled"]["data"]
    assert "membership AUC" in client.get("/").text


@pytest.mark.parametrize("changes", [CLASSIFY | {"classes": "2"}, KDE], ids=["classify", "kde"])
def test_a_page_leads_back_to_its_command_and_its_form(
    post, as_owner, drain, flowers, tmp_path, monkeypatch, changes
):
    page = post(changes).url
    drain()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flowers.csv").write_bytes(flowers)
    shown = parse(as_owner.get(page))
    words = shlex.split(shown.select_one("pre code").text)[1:]
    printed = CliRunner().invoke(main, [*words, "--format=csv"]).stdout
    local, stored = (
        [row | {"cpu_seconds": None} for row in csv.DictReader(io.StringIO(text))]
        for text in (printed, as_owner.get(f"{page}results.csv").text)
    )
    assert local == stored != []
    form = as_owner.get(shown.select_one(".heading > a")["href"])
    assert (
        as_owner.post(parse(form).select_one("form.evaluation")["action"], untouched(form)).url
        == page
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "field"),
    [
        (CLASSIFY | {"target": "height"}, "target"),
        (CLASSIFY | {"taxonomy": "{"}, "taxonomy"),
        (CLASSIFY | {"schemes": []}, "schemes"),
        (KDE | {"ignore": []}, "ignore"),
        (KDE | {"sites": "many"}, "sites"),
    ],
)
def test_a_fault_shows_beside_its_field_and_in_the_preview(post, changes, field):
    [(name, message)] = errors(post(changes)).items()
    assert name == field
    assert parse(post(changes, to="classes")).select_one(".caution").text == message
    assert not Experiment.objects.exists()


def test_class_names_stay_text(post, client, drain, flowers):
    content = flowers.replace(b"rose", b"<img src=x>").replace(b"tulip", b"=1+1")
    preview = post(KDE, content, to="classes")
    page = post(KDE, content).url
    drain()
    query = figures(client.get(page))["phi"]["data"][0]["customdata"][0]
    for response in (preview, client.get(f"{page}?{query}")):
        assert "<img src=x" not in response.text + json.dumps(figures(response))
        assert "&lt;img" in json.dumps(figures(response))


def test_the_api_starts_either_task_and_deleting_removes_everything(
    client, owner, as_owner, flowers, drain
):
    def post(**fields):
        fields |= {"file": SimpleUploadedFile("flowers.csv", flowers), "target": "kind"}
        headers = {"Authorization": f"Bearer {issue_token(owner)}"}
        return client.post("/api/v1/datasets", fields, headers=headers).json()

    assert post(task="kde", epsilons="1")["field"] == "epsilons"
    assert post(task="cluster")["field"] == "task"
    options = {"features": "height", "sites": "2", "learners": "knn", "trials": "3"}
    created = post(task="kde", **options)
    drain()
    state = client.get(f"/api/v1/experiments/{created['experiment']}").json()
    local = dpcomp.kde(pd.read_csv(io.BytesIO(flowers)), target="kind", **options)
    assert [row["phi_mean"] for row in state["results"]] == local.phi_mean.tolist()
    assert list(state["companions"]) == ["bandwidth"]
    other = post()
    companions = client.get(f"/api/v1/experiments/{other['experiment']}").json()["companions"]
    assert set(companions) == {*SWEEPS, "grid"}
    for dataset in (created["id"], other["id"]):
        as_owner.post(f"/datasets/{dataset}/delete")
    assert not Problem.objects.exists()


def test_examples_are_queued_once_and_open_to_any_user(monkeypatch, as_outsider):
    few = {name: table_examples()[name] for name in ("glass", "iris", "p1")}
    monkeypatch.setattr("dpcomp.experiments.examples.table_examples", lambda: few)
    evaluate_table_examples()
    queued = Batch.objects.filter(owner=None).count()
    evaluate_table_examples()
    assert Batch.objects.count() == queued > 0
    home = parse(as_outsider.get("/"))
    assert [each.text.strip() for each in home.select(".card h3")] == ["Glass", "Iris"]
    address = home.select_one(".inline a")["href"]
    assert as_outsider.post(f"{address}evaluate", untouched(as_outsider.get(address))).url
    assert Experiment.objects.get(owner__isnull=False, lead=None).details["records"] == 42_000
