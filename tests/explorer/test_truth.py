"""The explorer shows what its address asks for, or says why not, and its words fit its figures."""

import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.bundled.table_examples import table_examples
from dpcomp.catalog.uploads import store_table_example
from dpcomp.experiments.submit import delete_dataset, submit_run
from dpcomp.explorer.explorers import explore, explorer_of
from dpcomp.tasks.ranges.explorer.choices import METRICS
from tests.dashboard.support import figures, parse
from tests.tasks.labelled.planned import planned

CLASSIFY = {"schemes": "noens", "epsilons": "1,3", "trials": "2"}


@pytest.fixture
def share(api):
    def share(domain):
        file = SimpleUploadedFile("ranges.csv", b"lo,hi\n0,3\n")
        return api.post("/api/v1/workloads", {"file": file, "domain": domain}).json()

    return share


@pytest.fixture
def iris(db, monkeypatch):
    """The example's own experiment, which varies the records at epsilon 3."""
    by_size = {"grid": {"size": (50, 150), "epsilons": (3.0,)}}
    monkeypatch.setattr("dpcomp.tasks.ensembles.plan.sweep_options", lambda *_: by_size)
    run = planned("iris", with_companions=True, **CLASSIFY)
    return submit_run(run, store_table_example(table_examples()["iris"]), None)


def test_a_dataset_that_does_not_fit_is_refused_or_named(ramp, publish, share, client):
    odd, workload = publish(np.arange(24), "odd.npy"), share("16")["key"]
    address = {"data": odd.pk, "workload": workload}
    refused = client.get("/explore/view", address)
    assert refused["HX-Retarget"] == "#complaint"
    assert re.search(r"odd.npy cannot be merged.*It fits ramp.npy", refused.text)
    assert client.get("/api/v1/explorer", address).status_code == 400
    page = client.get("/explore/", {"workload": workload})
    assert "leaves out odd.npy" in parse(page).select_one("#complaint").text
    assert page.context["view"].shapes == [ramp]


def test_a_workload_that_fits_nothing_says_so_and_has_no_broken_link(ramp, as_owner):
    file = SimpleUploadedFile("ranges.csv", b"lo,hi\n0,3\n")
    form = {"kind": "file", "file-file": file, "file-domain": "7"}
    page = as_owner.post("/workloads/share", form, follow=True)
    assert "No public dataset can be merged into 7 cells" in page.text
    assert "No dataset fits yet" in parse(page).select_one("tbody tr").text
    explored = as_owner.get("/explore/", {"workload": page.context["page"][0].key})
    assert (explored.status_code, "no dataset here can be" in explored.text) == (200, True)


@pytest.mark.parametrize("generator", [False, True])
def test_a_workload_leaves_the_menu_when_it_is_no_longer_shared(
    ramp, share, api, as_outsider, generator
):
    made = {"generator": "random:queries=3"}
    shared = api.post("/api/v1/workloads", made).json() if generator else share("16")
    as_outsider.post(
        "/explore/queue", {"action": "compute"}, query_params={"workload": shared["key"]}
    )

    def menu():
        return {
            x["value"] for x in parse(as_outsider.get("/explore/")).select("#choose-workload *")
        }

    before = menu()
    api.delete(f"/api/v1/workloads/{shared['id']}")
    assert before - menu() == {shared["key"]}


@pytest.mark.parametrize("page", ["/explore/", "/explore/view", "/findings/"])
def test_an_address_outlives_what_it_names(ramp, publish, client, page):
    gone = publish(np.arange(16))
    address = {"shapes": f"{ramp.pk},{gone.pk}", "algorithms": "hb,withdrawn@99"}
    delete_dataset(gone.dataset)
    for held, words in ((ramp, 2), (gone, 3)):
        response = client.get(page, address | {"data": held.pk})
        assert response.context["view"].shapes == [ramp]
        assert len(parse(response).select(".caution")) == words
    assert len(client.get("/api/v1/explorer", address).json()["notes"]) == 2
    assert client.get("/api/v1/explorer", {"data": gone.pk}).json()["field"] == "data"


@pytest.mark.slow
@pytest.mark.parametrize("metric", METRICS)
def test_the_sentence_names_whoever_heads_the_ranking(ramp, as_owner, drain, metric):
    address = {"algorithms": "hb,h,partition:width=1", "metric": metric}
    as_owner.post("/explore/queue", {"action": "compute"}, query_params=address)
    drain()
    named = {x.holds["epsilon"]: r.label for r in explore(address).scene.reigns for x in r.places}
    assert len(named) == 9
    assert named == {x: explore(address | {"epsilon": x}).scene.ranking[0].label for x in named}


@pytest.mark.parametrize("seed", range(4))
def test_five_trials_show_no_bias(submit, drain, client, seed):
    experiment = submit(seed=seed)
    drain()
    page = client.get(f"{experiment.get_absolute_url()}explore", follow=True)
    assert [row["bias_share"] for row in page.context["ranking"]] == [None, None]


def test_no_metric_calls_dapl_privacy_loss():
    assert "privacy" not in explorer_of("resampling").metrics["dapl"].title.lower()


def test_nobodys_run_replaces_an_example(iris, api, client, drain):
    path = f"/api/v1/datasets/{iris.dataset_id}/experiments"
    api.post(path, CLASSIFY | {"task": "classify", "size": "20"})
    page = client.get("/explore/", {"task": "ensembles"})
    assert page.context["exploration"].focus == iris
    menu = [each.text for each in parse(page).select("#choose-data option")]
    assert menu == ["Iris", f"Iris: {iris.details['target']}, by alice"]


def test_the_records_are_varied_at_the_held_epsilon_alone(iris, client, drain):
    assert client.get("/explore/", {"task": "ensembles"}).context["backlog"].is_live
    drain()
    for epsilon, sizes in (("3", [50, 150]), ("1", [])):
        page = client.get("/explore/", {"task": "ensembles", "epsilon": epsilon})
        lines = figures(page)["domain"]["data"]
        assert [x for line in lines for x in line["x"]] == sizes
        assert all(f"ε = {epsilon}<" in hover for line in lines for hover in line["hovertext"])
    assert "does not vary the number of records. It does at ε = 3." in page.text


def test_an_experiments_own_sizes_are_shown_at_every_epsilon(iris, api, client, drain):
    options = CLASSIFY | {"task": "classify", "size": "30, 120"}
    own = api.post(f"/api/v1/datasets/{iris.dataset_id}/experiments", options).json()
    drain()
    for epsilon in ("1", "3"):
        address = {"task": "ensembles", "data": own["experiment"], "epsilon": epsilon}
        assert figures(client.get("/explore/", address))["domain"]["data"][0]["x"] == [30, 120]
