"""The adviser on the site."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import dpcomp
from dpcomp.experiments import queue, recovery
from dpcomp.experiments.models import Advice, Lease
from dpcomp.export import figure_text
from dpcomp.workers.execute import run_next
from dpcomp.workers.turn import Turn
from tests.dashboard.support import errors, figures, parse

ASKED = {"columns": "age", "algorithms": "identity,hb", "max_error": "20"}


def ask(api, dataset, **changes):
    return api.post("/api/v1/advice", ASKED | {"dataset": dataset.pk} | changes)


@pytest.mark.slow
def test_the_site_answers_as_python_does_and_draws_that_release(api, people, drain, tmp_path):
    asked = api.post("/api/v1/advice", ASKED | {"file": SimpleUploadedFile("p.csv", people)}).json()
    drain()
    best = api.get(f"/api/v1/advice/{asked['id']}").json()["answer"]["candidates"][0]
    (tmp_path / "p.csv").write_bytes(people)
    local = dpcomp.recommend(tmp_path / "p.csv", **ASKED).iloc[0]
    assert (best["algorithm"], best["epsilon"]) == (local["algorithm"], local["epsilon"])

    picture = api.get(f"/api/v1/advice/{asked['id']}/release").json()
    off = np.cumsum(np.subtract(picture["simulated_release"], picture["true"]))
    assert np.sqrt(np.mean(off**2)) == pytest.approx(best["rmse_p95"], rel=0.05)


def test_advice_and_its_data_stay_private(api, dataset, drain, as_owner, as_outsider):
    page = ask(api, dataset).json()["page"]
    assert "No worker is running" in as_owner.get(page).text
    drain()
    assert figures(as_owner.get(page))
    assert as_outsider.get(page).status_code == 404
    assert as_outsider.get(dataset.get_absolute_url()).status_code == 404
    as_owner.post(f"/datasets/{dataset.pk}/delete")
    assert not Advice.objects.exists()


@pytest.mark.slow
def test_an_unreachable_share_says_how_many_records_would_do(api, dataset, drain, as_owner):
    page = ask(api, dataset, max_error="0.001%").json()["page"]
    drain()
    assert Advice.objects.get().answer["reachable"] is False
    assert "records" in parse(as_owner.get(page)).select_one("#answer").text


@pytest.mark.slow
@pytest.mark.parametrize("max_error", ["20", "0.001"])
def test_pages_name_the_error_also_in_advice_of_the_first_release(
    api, dataset, drain, as_owner, max_error
):
    page = ask(api, dataset, max_error=max_error).json()["page"]
    drain()
    answer = Advice.objects.get().answer
    worst = figure_text(answer["candidates"][0]["worst_query_p95"])
    assert f"the worst query is off by up to {worst} records" in as_owner.get(page).text

    for figures_of_one in (answer, *answer["candidates"]):
        del figures_of_one["worst_query_mean"], figures_of_one["worst_query_p95"]
    answer["message"] = "95% of releases are within 19.5 records."
    Advice.objects.update(key="earlier", answer=answer)
    shown, listed = as_owner.get(page).text, as_owner.get("/advice/").text
    assert "releases are within" not in shown + listed
    assert "root mean square (RMS) error" in shown
    assert "the worst query can be several times as far off" in shown
    assert ("the worst query can be" in listed) == answer["reachable"]


def test_the_same_question_is_answered_once_and_a_fourth_must_wait(api, dataset, monkeypatch):
    assert ask(api, dataset).json()["id"] == ask(api, dataset).json()["id"]
    assert [ask(api, dataset, seed=n).status_code for n in (1, 2, 3)] == [201, 201, 429]
    running = queue.claim()
    assert api.delete(f"/api/v1/advice/{running.batches[0].advice_id}").status_code == 204
    monkeypatch.setattr(queue, "claim", lambda *asked: running)
    run_next()
    assert (ask(api, dataset, seed=3).status_code, Lease.objects.count()) == (201, 0)


@pytest.mark.slow
def test_a_question_outlives_its_workers_with_the_same_answer(api, dataset, drain, monkeypatch):
    ask(api, dataset)
    drain()
    undisturbed, crashes = Advice.objects.get().answer, []
    Advice.objects.all().delete()

    def crash_now_and_then(turn):
        crashes.append(len(crashes) % 4 == 0)
        if crashes[-1]:
            recovery.release(Lease.objects.all(), crashed=True)

    monkeypatch.setattr("dpcomp.workers.advice._TURN_SECONDS", 0)
    monkeypatch.setattr(Turn, "_is_awaited", crash_now_and_then)
    ask(api, dataset)
    drain()
    assert sum(crashes) > 1
    assert Advice.objects.get().answer == undisturbed


@pytest.mark.parametrize("given", [{}, {"max_error": "-1"}, {"max_error": "5", "epsilon": "1"}])
def test_a_bad_question_is_explained_in_the_form(as_owner, dataset, given):
    form = {"task": "advice", "columns": "Age"} | given
    response = as_owner.post(f"/datasets/{dataset.pk}/evaluate", form)
    assert response.status_code == 400
    assert errors(response).keys() <= {"max_error", "epsilon"}
    assert not Advice.objects.exists()
