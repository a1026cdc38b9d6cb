"""What the explorer shows at an address, and the work that it queues."""

import csv
import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from django.core.management import call_command

import dpcomp
from dpcomp.experiments import queue
from dpcomp.experiments.models import Batch, Setting
from dpcomp.experiments.settling import follow_settling
from dpcomp.explorer.explorers import explore
from dpcomp.explorer.models import Shape, Summary
from dpcomp.tasks.ranges.explorer.choices import METRICS
from dpcomp.tasks.ranges.explorer.survey import survey
from dpcomp.tasks.ranges.problem import RangeProblem
from dpcomp.workers.execute import run_next
from tests.dashboard.support import figures, parse


def ask(client, action="compute", **address):
    response = client.post("/explore/queue", {"action": action}, query_params=address)
    assert response.status_code == 200
    return response


def ranking(**address):
    return {each.label: each for each in explore(address).scene.ranking}


@pytest.fixture
def computed(ramp, as_owner, drain):
    ask(as_owner)
    drain()
    return ramp


def test_its_figures_are_those_of_the_command_line(computed):
    run = dpcomp.run(100 + np.arange(32) * 3, scale=10_000, epsilons=0.1, algorithms="hb")
    shown = ranking()["hb"].row
    for name in ("rmse_mean", "rmse_p95", "population_rmse", "squared_bias", "trials"):
        assert shown[name] == pytest.approx(run[name][0], rel=1e-12)
    backlog = explore({}).backlog()
    assert (backlog.missing, backlog.is_live) == (0, False)


@pytest.mark.django_db(transaction=True)
def test_results_stored_before_settings_had_revisions_are_shown(computed):
    shown = ranking()
    call_command("migrate", "experiments", "0005", verbosity=0)
    Summary.objects.all().delete()
    Setting.objects.update(revision=0)
    call_command("migrate", verbosity=0)
    assert ranking() == shown != {}


def test_looking_at_work_that_has_not_started_writes_nothing(ramp, as_owner):
    ask(as_owner)
    assert explore({}).backlog().awaited > 0
    assert not Summary.objects.exists()


def test_looking_queues_nothing_and_a_stranger_cannot(ramp, client):
    before = Batch.objects.count()
    assert "not computed yet" in client.get("/explore/").text
    assert client.post("/explore/queue").status_code == 302
    assert Batch.objects.count() == before


def test_asking_goes_ahead_of_the_background_and_shows_partial_results(
    ramp, as_owner, drain, monkeypatch
):
    drain()
    survey()
    assert explore({}).backlog().awaited == 0 < explore({}).backlog().background
    ask(as_owner, epsilon="0.5")
    monkeypatch.setattr(queue, "CLAIM_SECONDS", 0)
    while not ranking(epsilon="0.5"):
        run_next()
    ((label, first),) = ranking(epsilon="0.5").items()
    assert first.trials == 5
    assert not Batch.objects.filter(owner=None, scored__gt=0).exists()
    page = as_owner.get("/explore/", {"epsilon": "0.5"})
    (line,) = (each for each in figures(page)["signal"]["data"] if each.get("meta") == label)
    assert line["marker"]["symbol"][line["x"].index(5000)].endswith("-open")
    assert "too close to call" not in page.text


def test_asking_twice_computes_nothing_twice(computed, as_outsider):
    before = Batch.objects.count()
    ask(as_outsider)
    assert Batch.objects.count() == before
    assert not queue.next_in()


def test_stopping_drops_what_was_asked_for(ramp, as_owner, drain):
    drain()
    ask(as_owner)
    ask(as_owner, "stop")
    assert not queue.next_in()
    ask(as_owner)
    drain()
    assert ranking()["hb"].trials == 25


def test_a_close_call_gets_more_trials_of_the_leaders_alone(ramp, as_owner, drain):
    # Blocks of one cell are Identity under another name.
    address = {"algorithms": "partition:width=1", "epsilon": "10", "workload": "identity"}
    ask(as_owner, **address)
    drain()
    assert "one undecided" in parse(as_owner.get("/explore/", address)).select_one("#settle").text
    ask(as_owner, "settle", **address)
    follow_settling()  # As the supervisor does.
    drain()
    trials = {label: each.trials for label, each in ranking(**address).items()}
    assert trials["identity"] == trials["partition:width=1"] > trials["uniform"] == 25
    assert not parse(as_owner.get("/explore/", address)).select("#settle")


def test_chance_is_neither_a_bias_nor_a_clear_change_of_leader(ramp, as_owner, drain):
    address = {"algorithms": "partition:width=1", "workload": "identity"}
    ask(as_owner, **address)
    drain()
    scene = explore(address).scene
    assert [reign.label for reign in scene.reigns if reign.is_clear] == ["uniform"]
    assert scene.reigns[0].label == "uniform" != scene.reigns[-1].label
    biases = explore(address | {"metric": "bias"}).scene.panels[0].places
    zeros = [
        METRICS["bias"].of(x.row) == 0 for p in biases for x in p.results if x.label == "identity"
    ]
    assert sum(zeros) >= len(zeros) - 1
    assert ranking(**address, metric="bias")["uniform"].row["squared_bias_margin"] > 0


def test_a_pick_stands_out_in_all_three_figures_and_lives_in_the_address(computed, client):
    response = client.get("/explore/view", {"pick": "hb", "metric": "p95"})
    address = dict(parse_qsl(urlsplit(response.headers["HX-Push-Url"]).query))
    assert (address["pick"], address["metric"], address["data"]) == ("hb", "p95", str(computed.pk))
    drawn = figures(client.get("/explore/", address))
    assert drawn == figures(response)
    assert list(drawn) == ["signal", "domain", "shape"]
    for figure in drawn.values():
        lines = [each for each in figure["data"] if "meta" in each]
        assert [each["meta"] for each in lines if each["opacity"] == 1] == ["hb"]


@pytest.mark.slow
@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_is_drawn_and_exported(computed, client, metric):
    assert figures(client.get("/explore/", {"metric": metric}))["signal"]["data"]
    exported = client.get("/explore/results.csv", {"metric": metric}).text
    rows = [row for row in csv.DictReader(io.StringIO(exported)) if row["held"] == "True"]
    shown = ranking(metric=metric)
    assert {row["algorithm"] for row in rows} == shown.keys()
    for row in rows:
        assert float(row["value"]) == METRICS[metric].of(shown[row["algorithm"]].row)


def test_an_algorithm_that_gives_no_number_is_unranked_everywhere(
    ramp, as_owner, drain, monkeypatch
):
    release = RangeProblem.release

    def spoilt(self, algorithm, *rest):
        return release(self, algorithm, *rest) * (np.nan if algorithm.name == "hb" else 1)

    monkeypatch.setattr(RangeProblem, "release", spoilt)
    ask(as_owner)
    drain()
    assert list(ranking())[-1] == "hb"
    assert "Not ranked" in parse(as_owner.get("/explore/")).select_one("tr.unranked").text
    rows = as_owner.get("/api/v1/explorer").json()["results"]
    assert {row["algorithm"] for row in rows if row["unranked"]} == {"hb"}
    assert explore({}).backlog().missing == 0


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("task", "x"), ("data", "²"), ("shapes", "1,a"), ("metric", "x")],
        *[("epsilon", "0"), ("epsilon", "nan"), ("scale", "-1"), ("domain", "3x3x3")],
        *[
            ("algorithms", "nobody"),
            ("algorithms", "./a.py"),
            ("workload", "file-9"),
            ("seed", "x"),
        ],
    ],
)
def test_a_bad_address_is_explained(ramp, client, field, value):
    assert client.get("/explore/", {field: value}).status_code == 400
    assert client.get("/api/v1/explorer", {field: value}).json()["field"] == field


def test_an_empty_site_says_so(db, client):
    for path in ("/explore/", "/findings/", "/explore/?task=ensembles"):
        assert "on this site yet" in client.get(path).text


def test_a_private_table_is_not_offered_and_a_name_stays_text(publish, store, client):
    store(b"secret\n1\n2\n", "draft.csv")
    shape = publish(np.arange(16), "<b>x<i>.npy")
    assert Shape.objects.get() == shape
    page = client.get("/explore/")
    assert "<b>x" not in page.text
    assert "<b>x" not in str(figures(page)["shape"])


def test_an_experiment_opens_at_its_own_figures(submit, drain, client):
    experiment = submit(domain="16", seed=3)
    drain()
    page = client.get(f"/experiments/{experiment.pk}/explore", follow=True)
    rows = client.get(f"/api/v1/experiments/{experiment.pk}").json()["results"]
    held = {row["algorithm"]: row["rmse_mean"] for row in rows if row["epsilon"] == 0.1}
    assert {each.label: each.row["rmse_mean"] for each in page.context["scene"].ranking} == held


def test_a_deleted_dataset_leaves_the_explorer(computed, as_owner):
    as_owner.post(f"/datasets/{computed.dataset_id}/delete")
    assert "on this site yet" in as_owner.get("/explore/").text
    assert not Batch.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("ensembles", {"task": "classify", "epsilons": "1,3", "schemes": "noens"}),
        (
            "resampling",
            {"task": "kde", "sites": "1,4", "learners": "nb", "ignore": "colour,garden"},
        ),
    ],
)
def test_labelled_tasks_are_explored_too(store, flowers, api, client, drain, task, options):
    dataset = store(flowers, "flowers.csv")
    started = api.post(
        f"/api/v1/datasets/{dataset.pk}/experiments",
        options | {"target": "kind", "trials": "2", "visibility": "public"},
    )
    drain()
    drawn = figures(client.get(f"/experiments/{started.json()['experiment']}/explore", follow=True))
    assert [len(each["x"]) for each in drawn["signal"]["data"]] == [2]
    assert client.get("/api/v1/explorer", {"task": task}).json()["results"]
