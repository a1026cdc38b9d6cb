"""Uploads and experiments are private until their owner says otherwise, with a way back."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Batch
from dpcomp.explorer.models import Shape
from dpcomp.export import npy_bytes
from dpcomp.tasks.ranges.explorer.survey import survey
from tests.dashboard.support import figures, parse, sent

SMALL = {"columns": "age", "algorithms": "identity", "epsilons": "1", "trials": "2"}


def opens(client, *things):
    return [client.get(each.get_absolute_url()).status_code == 200 for each in things]


def press(client, page, selector):
    form = parse(client.get(page)).select_one(selector)
    return client.post(form.get("action", page), sent(form), follow=True)


def test_an_experiment_is_published_with_its_table_and_taken_back_with_it(
    submit, dataset, client, as_owner, as_outsider
):
    first, second = submit(public=False), submit(public=False, columns="balance")
    page = first.get_absolute_url()
    assert opens(client, dataset, first) == opens(as_outsider, dataset, first) == [False, False]
    assert as_outsider.post(f"{page}publish").status_code == 404

    asking = as_owner.get(f"{page}publish").text
    assert "The true counts of Age" in asking
    assert "people.csv" in asking
    assert opens(client, first) == [False]
    press(as_owner, f"{page}publish", "main form")
    assert opens(client, dataset, first, second) == [True, True, False]
    assert as_outsider.post(f"{page}unpublish").status_code == 404
    assert opens(client, submit(public=False, trials=6)) == [False]

    assert "people.csv is private too" in press(as_owner, page, "#visibility").text
    assert opens(client, dataset, first) == [False, False]
    assert opens(as_owner, dataset, first, second) == [True, True, True]


def test_a_table_is_published_with_the_experiments_that_are_ticked(
    submit, dataset, client, as_owner
):
    first, second = submit(public=False), submit(public=False, columns="balance")
    page = dataset.get_absolute_url()
    as_owner.post(f"{page}publish", {"experiments": [second.pk]})
    assert opens(client, dataset, first, second) == [True, False, True]
    press(as_owner, page, "#visibility")
    press(as_owner, f"{page}publish", "main form")
    assert opens(client, dataset, first, second) == [True, False, False]


def test_what_others_did_with_counts_is_hidden_with_them(
    store, api, submit, outsider, as_outsider, client
):
    counts = store(npy_bytes(np.arange(8)), "counts.npy")
    theirs = submit(on=counts, by=outsider)
    form = {"task": "advice", "epsilon": "1", "algorithms": "identity"}
    advice = as_outsider.post(f"/datasets/{counts.pk}/evaluate", form).url
    api.post(f"/api/v1/experiments/{submit(on=counts).pk}/visibility", {"visibility": "private"})
    assert opens(client, counts, theirs) == [True, True]
    for word, status in (("private", 404), ("public", 200)):
        api.post(f"/api/v1/datasets/{counts.pk}/visibility", {"visibility": word})
        for page in (advice, theirs.get_absolute_url()):
            assert as_outsider.get(page).status_code == status
    assert opens(client, counts, theirs) == [True, False]


def test_a_table_that_was_published_on_the_site_shows_nothing_more_by_itself(
    submit, dataset, api, as_owner, client
):
    submit()
    further = api.post(f"/api/v1/datasets/{dataset.pk}/experiments", SMALL | {"columns": "name"})
    assert further.json()["visibility"] == "private"
    as_owner.post(f"/datasets/{dataset.pk}/read", {"missing": "-1"})
    assert opens(client, dataset) == [True]
    for reader, path in ((as_owner, "/datasets/{}/read"), (api, "/api/v1/datasets/{}/reading")):
        reader.post(path.format(dataset.pk), {"header_line": "5"})
        assert opens(client, dataset) == [False]
        reader.post(path.format(dataset.pk))
        as_owner.post(f"/datasets/{dataset.pk}/publish")


def test_a_private_scale_is_on_nobody_elses_slider(store, submit, client, as_owner):
    counts = store(npy_bytes(np.arange(16)), "counts.npy")
    submit(on=counts)
    submit(on=counts, scale=7777, public=False)
    assert ["7,777" in each.get("/explore/").text for each in (as_owner, client)] == [True, False]


@pytest.mark.parametrize(("given", "is_public"), [("", True), ("Public", True), ("private", False)])
def test_the_api_says_what_an_upload_makes_public(api, client, people, given, is_public):
    file = SimpleUploadedFile("people.csv", people)
    made = api.post("/api/v1/datasets", SMALL | {"file": file, "visibility": given}).json()
    assert made["visibility"] == ("public" if is_public else "private")
    said = " ".join(made["now_public"])
    assert [part in said for part in ("people.csv", "true counts of Age")] == [is_public] * 2
    again = api.post(f"/api/v1/datasets/{made['id']}/experiments", SMALL | {"seed": 1}).json()
    for experiment in (made["experiment"], again["experiment"]):
        for ending in ("", "/results.csv", "/bundle"):
            path = f"/api/v1/experiments/{experiment}{ending}"
            assert api.get(path).status_code == 200
            assert client.get(path).status_code == (200 if is_public else 404)


def test_the_api_changes_visibility_only_when_asked(api, client, submit, dataset, people):
    file = SimpleUploadedFile("people.csv", people)
    refused = api.post("/api/v1/datasets", SMALL | {"file": file, "visibility": "hidden"})
    assert (refused.json()["field"], Dataset.objects.count()) == ("visibility", 1)
    submit()
    start = f"/api/v1/datasets/{dataset.pk}/experiments"
    made = api.post(start, SMALL | {"visibility": "private"}).json()
    assert api.post(start, SMALL).json() == made
    path = f"/api/v1/experiments/{made['experiment']}"
    assert api.post(f"{path}/visibility").json()["field"] == "visibility"
    for word, status in (("public", 200), ("private", 404)):
        assert api.post(f"{path}/visibility", {"visibility": word}).json()["visibility"] == word
        assert client.get(path).status_code == status


def test_a_wrong_token_still_reads_a_public_experiment(client, submit):
    path = f"/api/v1/experiments/{submit().pk}"
    assert client.get(path, headers={"Authorization": "Bearer revoked"}).status_code == 200


def test_others_get_the_notes_that_count_and_none_that_quotes(store, submit, client, api):
    ages = "".join(f"{20 + n},x\n" for n in range(40))
    table = f"Staff in confidence\n\nage,team\n{ages}on sick leave,x\n{ages}\nSource: payroll\n"
    path = f"/api/v1/experiments/{submit(on=store(table.encode())).pk}"
    assert client.get(path).json()["notes"] == [
        "Dropped 1 row with a missing, unreadable or infinite value.",
        "The bounds of age, 20 to 59, were read from the data, which is not private.",
        "Further notes quote the file, so only its owner sees them.",
    ]
    own = " ".join(api.get(path).json()["notes"])
    assert all(text in own for text in ("in confidence", "on sick leave", "payroll"))


def test_a_private_experiment_has_the_explorer_and_is_not_surveyed(submit, as_owner, client, drain):
    experiment = submit(public=False, domain="16")
    drain()
    page = as_owner.get(f"{experiment.get_absolute_url()}explore", follow=True)
    address = page.context["scene"].address
    as_owner.post("/explore/queue", {"action": "compute"}, query_params=address)
    drain()
    assert len(figures(as_owner.get("/explore/", address))["signal"]["data"][-1]["x"]) == 9
    assert as_owner.get("/findings/", address).context["contests"] == 9
    assert "on this site yet" in client.get("/explore/", address).text
    before = Batch.objects.count()
    survey()
    assert Batch.objects.count() == before


def test_finer_private_counts_do_not_join_a_published_shape(submit, api, as_outsider, drain):
    submit(domain="16")
    submit(domain="32", public=False)
    submit(domain="24", public=False)
    assert api.get("/api/v1/shapes").json()["items"][0]["domain"] == [32]
    assert as_outsider.get("/api/v1/shapes").json()["items"][0]["domain"] == [16]
    address = {"data": Shape.objects.get().pk, "domain": "32", "algorithms": "identity"}
    as_outsider.post("/explore/queue", {"action": "compute"}, query_params=address)
    drain()
    for client, cells in ((as_outsider, {16}), (api, {16, 24, 32})):
        rows = client.get("/api/v1/explorer", address | {"scale": "own"}).json()["results"]
        assert {row["x"] for row in rows if row["figure"] == "domain"} == cells
