"""Turns for costly requests."""

import threading
from contextlib import ExitStack

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dpcomp.site import limits
from dpcomp.site.gate import BusyError, Gate, Line


@pytest.fixture
def gate(monkeypatch, db):
    monkeypatch.setattr(limits, "gate", fresh := Gate())
    monkeypatch.setattr(limits, "_PATIENCE_SECONDS", 0)
    return fresh


@pytest.fixture
def hogged(gate):
    with gate.turn("a stranger", is_account=False, patience=0):
        yield gate


@pytest.mark.parametrize(
    "path",
    [
        "/workloads/identity.csv",
        "/api/v1/workloads/identity/ranges.csv",
        "/experiments/1/?algorithm=identity",
        "/experiments/1/release",
        "/experiments/1/table.csv",
        "/explore/",
        "/findings/",
    ],
)
def test_a_visitor_without_a_turn_is_told_when_to_come_back(hogged, client, path):
    refused = client.get(path)
    assert (refused.status_code, refused["Retry-After"]) == (503, "3")
    assert "busy" in refused.text


def test_cheap_requests_need_no_turn(hogged, client, submit):
    page = submit().get_absolute_url()
    for path in ("/healthz", "/", page, f"{page}progress", f"/api/v1{page[:-1]}"):
        assert client.get(path).status_code == 200


def test_visitors_cannot_keep_an_account_from_its_work(hogged, as_owner, people):
    page = as_owner.post("/datasets/", {"file": SimpleUploadedFile("a.csv", people)})["Location"]
    assert as_owner.get(f"{page}histogram", {"columns": "Age"}).status_code == 200


def test_an_account_that_has_had_its_share_waits_with_the_visitors(hogged, owner, api, as_outsider):
    hogged.charge(f"user-{owner.pk}", 20)
    assert api.get("/workloads/identity.csv").status_code == 503
    assert as_outsider.get("/workloads/identity.csv").status_code == 200


def test_a_turn_ends_with_its_request_even_one_that_fails(gate, client):
    asked = [client.get(f"/workloads/{name}.csv") for name in ("none", "identity", "identity")]
    assert [each.status_code for each in asked] == [404, 200, 200]


def test_a_visitor_has_one_turn_at_a_time():
    line = Line(turns=2, places=9, places_each=9)
    with line.turn("a", 0), ExitStack() as held:
        with pytest.raises(BusyError):
            held.enter_context(line.turn("a", 0))
        held.enter_context(line.turn("b", 0))
        with pytest.raises(BusyError):
            held.enter_context(line.turn("c", 0))


@pytest.mark.parametrize(("places", "places_each", "second"), [(1, 9, "b"), (9, 1, "a")])
def test_a_request_without_a_place_does_not_wait(monkeypatch, places, places_each, second):
    line = Line(1, places, places_each)
    with line.turn("a", 0):
        monkeypatch.setattr(threading.Condition, "wait", lambda *_: pytest.fail("It waited."))
        with pytest.raises(BusyError), line.turn(second, 60):
            pass


def test_a_waiting_request_gets_the_next_turn():
    line, served = Line(turns=1, places=2, places_each=1), []

    def ask():
        with line.turn("b", 60):
            served.append("b")

    with line.turn("a", 0):
        (waiting := threading.Thread(target=ask)).start()
        served.append("a")
    waiting.join()
    assert served == ["a", "b"]
