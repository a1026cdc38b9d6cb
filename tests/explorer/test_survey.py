"""New datasets, workloads and algorithms meet the old ones, and findings come of that."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dpcomp.algorithms import registry
from dpcomp.bundled import examples
from dpcomp.catalog.models import Contestant, Dataset
from dpcomp.catalog.uploads import store_example
from dpcomp.experiments.models import Batch, Setting
from dpcomp.explorer.explorers import explore
from dpcomp.explorer.profiles import profile_of
from dpcomp.planning.contestants import built_in_contestants
from dpcomp.tasks.ranges.explorer import parameters
from dpcomp.tasks.ranges.explorer import survey as surveying
from dpcomp.tasks.ranges.explorer.survey import survey
from dpcomp.tasks.ranges.library.contributions import share_generator
from tests.dashboard.support import figures, parse
from tests.programs.support import python


@pytest.fixture
def surveyed(drain):
    """Surveys, and gives the settings that had to be computed."""

    def surveyed():
        survey()
        owed = list(Setting.objects.filter(batches__state=Batch.State.QUEUED).distinct())
        drain()
        return owed

    return surveyed


@pytest.mark.slow
def test_only_what_is_missing_is_computed(ramp, publish, surveyed, monkeypatch):
    assert surveyed()
    assert explore({}).backlog().missing == 0
    assert surveyed() == []

    flat = publish(np.full(32, 50))
    assert {case.shape for each in surveyed() for case in each.problem.cases.all()} == {flat}

    monkeypatch.setattr(
        "dpcomp.tasks.ranges.explorer.choices.default_algorithms",
        lambda _: ["h", "hb", "identity", "uniform"],
    )
    assert {each.algorithm for each in surveyed()} == {"h"}
    assert explore({"data": str(ramp.pk)}).backlog().missing == 0


def test_stopping_a_view_leaves_no_hole_in_the_survey(ramp, api, drain):
    api.post("/api/v1/explorer/compute")
    survey()
    api.post("/api/v1/explorer/stop")
    drain()
    assert explore({}).backlog().missing == 0


def test_a_shared_workload_meets_every_dataset_that_it_fits(ramp, publish, surveyed, api):
    publish(np.arange(24))
    surveyed()
    generator = api.post("/api/v1/workloads", {"generator": "random:queries=9:longest=20"}).json()
    assert len(surveyed()) == 2 * 3
    file = SimpleUploadedFile("mine.csv", b"lo,hi\n0,3\n2,15\n")
    listed = api.post("/api/v1/workloads", {"file": file, "domain": "16"}).json()
    assert len(surveyed()) == 3
    for shared in (generator, listed):
        assert len(explore({"workload": shared["key"]}).scene.ranking) == 3


@pytest.mark.slow
def test_a_ranked_submission_joins_the_explorer(ramp, surveyed, reviewed, client):
    surveyed()
    label = f"mine@{reviewed(python()).pk}"
    assert {each.algorithm for each in surveyed()} == {label}
    assert label in parse(client.get("/explore/")).select_one("#standing").text


def test_findings_show_what_theory_expects(publish, surveyed, client):
    publish(np.full(64, 50), "flat.npy")
    publish(np.arange(64) ** 3, "steep.npy")
    surveyed()
    found = client.get("/api/v1/findings", {"workload": "prefix"}).json()
    winners = {row["dataset"]: [c["algorithm"] for c in row["cells"]] for row in found["winners"]}
    assert winners["flat.npy"][0] == "uniform"
    assert "uniform" not in winners["flat.npy"][-2:] + winners["steep.npy"][-5:]

    (hb,) = found["losses"]
    assert hb["uniform"]["worst"]["dataset"] == "flat.npy"
    exchanges = {row["algorithm"]: row for row in found["exchanges"]}
    assert exchanges["identity"]["pairs"] == 4
    assert exchanges["identity"]["median_ratio"] == pytest.approx(1, abs=0.25)
    # On flat data Uniform's error is the sample's own, which epsilon cannot stand in for.
    assert exchanges["uniform"]["differing"] >= 1
    assert {row["dataset"] for row in found["hard_cases"]} == winners.keys()

    link = parse(client.get("/findings/")).select_one("#winners td a")
    assert client.get(link["href"]).context["scene"].ranking[0].label == link.text


def test_a_page_shows_the_budget_and_each_parameter(ramp, surveyed, built_ins, client, monkeypatch):
    Dataset.objects.update(example=True)
    for module in (surveying, parameters):
        monkeypatch.setattr(module, "SWEPT_EXAMPLES", ["ramp.npy"])
    monkeypatch.setattr(
        "dpcomp.tasks.ranges.explorer.choices.default_algorithms", lambda _: ["ahp"]
    )
    surveyed()
    built_ins("ahp")
    Batch.objects.filter(setting=None).delete()
    assert "varied in the background" in client.get("/algorithms/ahp/", follow=True).text
    surveyed()
    page = client.get("/algorithms/ahp/", follow=True)
    stages = page.context["profile"].stages
    assert sorted(stages.values()) == pytest.approx([0.15, 0.85])
    drawn = figures(page)
    assert len(drawn) == len(registry.resolve("ranges", "ahp").parameters)
    assert all(len(figure["data"][0]["x"]) >= 5 for figure in drawn.values())


def test_every_built_in_is_explained(db):
    for label, task in built_in_contestants().items():
        assert profile_of(Contestant(name=label, task=task)).suits, label


@pytest.mark.slow
def test_the_number_of_queries_does_not_grow_with_the_data(ramp, publish, surveyed, as_owner, api):
    pages = ["/explore/", "/findings/", "/library/", "/workloads/", "/algorithms/", "/advice/"]
    pages += ["/", "/experiments/", "/status/", f"/datasets/{ramp.dataset_id}/", "/leaderboards/"]
    pages += [f"/api/v1/{name}" for name in ("explorer", "findings", "shapes", "experiments")]
    pages += [
        "/api/v1/datasets",
        "/api/v1/workloads",
        ramp.dataset.experiments.first().get_absolute_url(),
    ]

    def queries():
        counts = {}
        for page in pages:
            as_owner.get(page)
            with CaptureQueriesContext(connection) as captured:
                assert as_owner.get(page).status_code == 200
            counts[page] = len(captured)
        return counts

    api.post("/api/v1/workloads", {"generator": "random:queries=3"})
    surveyed()
    few = queries()
    for power in (1, 2, 3):
        publish(np.arange(32) ** power)
        api.post("/api/v1/workloads", {"generator": f"random:queries=3:seed={power}"})
    surveyed()
    assert queries() == few


@pytest.mark.slow
@pytest.mark.parametrize("asking", ["/findings/", "/explore/?epsilon=1", "/algorithms/h/", None])
def test_examples_get_the_first_view_and_the_rest_when_someone_looks(
    client, drain, built_ins, owner, asking
):
    for name in ("adult-capital-gain", "adult-age"):
        store_example(examples()[name])
    built_ins("h")
    Batch.objects.all().delete()
    survey()
    drain()
    first, view = Batch.objects.count(), client.get("/api/v1/explorer").json()
    assert (view["missing"], view["background"]) == (0, 0)
    survey()
    assert Batch.objects.count() == first
    client.get(asking) if asking else share_generator("few", "random:queries=7", owner)
    survey()
    assert Batch.objects.count() > first
