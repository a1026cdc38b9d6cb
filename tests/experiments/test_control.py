"""Listing, cancelling and retrying experiments."""

from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from dpcomp.experiments import progress, queue
from dpcomp.experiments.models import Batch, Pool
from dpcomp.experiments.overview import states_of
from dpcomp.experiments.progress import progress_of
from dpcomp.workers.execute import run_next
from tests.dashboard.support import parse


def state(experiment):
    experiment.refresh_from_db()
    whole, (listed,) = progress_of(experiment), states_of([experiment])
    facts = (whole.status, whole.trials_done, whole.trials_total)
    assert (listed.status, listed.trials_done, listed.trials_total) == facts
    return facts


def test_cancelling_keeps_finished_trials_and_retrying_runs_the_rest(
    submit, as_owner, drain, monkeypatch
):
    experiment = submit(trials=12)
    monkeypatch.setattr(queue, "CLAIM_SECONDS", 0)
    run_next()
    as_owner.post(f"/experiments/{experiment.pk}/cancel")
    drain()
    assert state(experiment) == ("cancelled", 5, 48)
    assert "cancelled" in as_owner.get(experiment.get_absolute_url()).text.lower()
    as_owner.post(f"/experiments/{experiment.pk}/retry")
    assert as_owner.get("/api/v1/status").json()["backlog"]["awaited"]["trials"] == 43
    drain()
    assert state(experiment) == ("done", 48, 48)


def test_cancelling_leaves_what_another_waits_for(submit, outsider, api, drain):
    mine, theirs = submit(trials=10), submit(by=outsider, algorithms="identity")
    assert api.post(f"/api/v1/experiments/{mine.pk}/cancel").json()["status"] == "cancelled"
    drain()
    assert state(theirs) == ("done", 10, 10)
    assert state(mine) == ("cancelled", 10, 40)


def test_a_worker_that_holds_cancelled_work_stores_nothing(submit, api):
    experiment = submit()
    claim = queue.claim()
    api.post(f"/api/v1/experiments/{experiment.pk}/cancel")
    queue.finish(claim.lease, {})
    assert not queue.next_in()


def test_retrying_runs_what_failed(submit, api, drain, break_identity, monkeypatch):
    break_identity()
    experiment = submit(algorithms="identity")
    drain()
    assert state(experiment) == ("failed", 0, 10)
    monkeypatch.undo()
    api.post(f"/api/v1/experiments/{experiment.pk}/retry")
    drain()
    assert state(experiment) == ("done", 10, 10)
    assert "has ended" in api.post(f"/api/v1/experiments/{experiment.pk}/cancel").json()["detail"]


@pytest.mark.parametrize("action", ["cancel", "retry"])
def test_only_the_owner_controls_an_experiment(submit, as_owner, as_outsider, client, action):
    path = f"/experiments/{submit().pk}/{action}"
    assert as_outsider.post(path).status_code == 404
    assert "sign-in" in client.post(path).url
    assert as_owner.get(path).status_code == 405
    assert client.post(f"/api/v1{path}").status_code == 401
    assert queue.next_in()


def test_lists_are_paged_and_narrowed(submit, outsider, client, as_outsider):
    keys = [submit(seed=seed).pk for seed in range(3)] + [submit(by=outsider).pk]
    page = client.get("/api/v1/experiments", {"limit": 2, "offset": 1}).json()
    assert ([each["id"] for each in page["items"]], page["count"]) == ([keys[2], keys[1]], 4)
    assert client.get("/api/v1/experiments", {"owner": "bob"}).json()["count"] == 1
    assert client.get("/api/v1/experiments", {"limit": 0}).json()["field"] == "limit"
    assert len(parse(as_outsider.get("/experiments/?mine")).select("tbody tr")) == 1


def test_the_status_page_says_that_no_worker_runs(submit, client):
    submit()
    assert "No worker is running" in client.get("/status/").text


def test_a_cancelled_experiment_warns_of_its_advice(submit, as_owner, client, monkeypatch):
    monkeypatch.setattr("dpcomp.experiments.queue.CLAIM_SECONDS", 0)
    page = submit(trials=25).get_absolute_url()
    run_next()
    assert "cancelled" not in client.get(page).text + client.get("/").text
    as_owner.post(f"{page}cancel")
    for path in (page, f"{page}progress"):
        assert "do not rely on its advice" in client.get(path).text
        assert "It rests on 5 of 100 trials" in client.get(path).text
    assert "cancelled" in parse(client.get("/")).select_one(".card").text


def test_the_status_page_shows_a_dead_supervisor(client, db):
    Pool.objects.create(workers=2, seen=timezone.now())
    supervisor = Pool.objects.create(workers=0, queues="background", seen=timezone.now())
    assert "No supervisor" not in client.get("/status/").text
    Pool.objects.filter(pk=supervisor.pk).update(seen=timezone.now() - timedelta(minutes=1))
    assert "No supervisor is running" in client.get("/status/").text
    assert client.get("/api/v1/status").json()["supervisors"] == 0


def test_a_huge_experiment_has_a_short_page_and_whole_downloads(submit, client, drain, monkeypatch):
    monkeypatch.setattr(progress, "_MOST_SHOWN", 4)
    monkeypatch.setattr(progress, "_REST", 1e9)
    monkeypatch.setattr(queue, "CLAIM_SECONDS", 0)
    page = submit(algorithms="partition:width=8+16,identity,uniform", trials=25).get_absolute_url()
    assert not client.get(f"{page}progress").context["progress"].results
    run_next()
    lagging = client.get(f"{page}progress").context["progress"]
    assert (lagging.trials_done, lagging.results) == (5, [])
    drain()
    shown = client.get(page)
    assert "leaves out the 2 algorithms" in shown.text
    whole = client.get(f"/api/v1{page.removesuffix('/')}").json()["results"]
    wins = Counter(row["algorithm"] for row in whole if row["competitive"])
    kept = {row["algorithm"] for row in shown.context["progress"].results}
    assert min(wins[name] for name in kept) >= max(wins[name] for name in {*wins, "uniform"} - kept)
    assert len(client.get(f"{page}results.csv").text.splitlines()) == 1 + 8


def test_a_slow_trial_is_not_run_again_for_a_page(submit, drain, client):
    page = submit(algorithms="identity", epsilons=1).get_absolute_url()
    drain()
    Batch.objects.update(scores=Batch.objects.get().scores | {"cpu_seconds": [48] * 5})
    asked = "?algorithm=identity&epsilon=1"
    assert "takes 48 s" in client.get(f"{page}release{asked}").text
    assert client.get(f"{page}release.csv{asked}").status_code == 404
