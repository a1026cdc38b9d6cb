"""Rate limits, the content security policy and the request log."""

import logging
import time

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from dpcomp.accounts.access import sign_in_path
from dpcomp.site.limits import counts, declared_limits


@pytest.fixture(autouse=True)
def two_a_minute(settings, db):
    settings.RATE_LIMITS = dict.fromkeys(["sign-in", "uploads", "compute", "previews"], 2)
    counts.reset()


@pytest.mark.parametrize(
    "path",
    ["/accounts/sign-in/", "/admin/login/", "/datasets/", "/datasets/1/evaluate", "/explore/queue"],
)
def test_the_third_request_is_told_when_to_come_back(as_owner, path, monkeypatch):
    *allowed, refused = (as_owner.post(path) for _ in range(3))
    assert [each.status_code == 429 for each in (*allowed, refused)] == [False, False, True]
    assert f"Try again in {refused['Retry-After']} seconds" in refused.text
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert as_owner.post(path).status_code != 429


def test_a_token_and_a_session_share_one_limit_and_others_keep_theirs(api, as_owner, as_outsider):
    api.post("/api/v1/datasets")
    as_owner.post("/datasets/")
    assert "more than 2 uploads" in api.post("/api/v1/datasets").json()["detail"]
    assert as_outsider.post("/datasets/").status_code == 400
    assert as_owner.post("/datasets/", headers={"HX-Request": "true"})["HX-Retarget"] == "#alert"


def _routes(resolver, prefix=""):
    for each in resolver.url_patterns:
        if not isinstance(each, URLResolver):
            yield prefix + str(each.pattern), each.callback
        elif each.app_name != "admin":
            yield from _routes(each, prefix + str(each.pattern))


def test_every_route_declares_its_limit():
    """Put `@Limit(...)` or `@unlimited` on a new view."""
    routes = _routes(get_resolver())
    silent = {route for route, view in routes if not all(declared_limits(view).values())}
    # These are django-ninja's own.
    assert silent == {"api/v1/", "api/v1/docs", "api/v1/openapi.json"}


@pytest.mark.parametrize("path", ["/workloads/identity.csv", "/api/v1/workloads/prefix/ranges.csv"])
def test_a_task_s_downloads_are_counted(client, path):
    assert [client.get(path).status_code for _ in range(3)] == [200, 200, 429]


def test_showing_a_form_or_a_list_at_a_limited_address_is_free(client):
    for path in ["/accounts/sign-in/", "/api/v1/datasets"] * 3:
        assert client.get(path).status_code == 200


def test_reading_and_stopping_are_not_limited(as_owner):
    for _ in range(3):
        assert as_owner.get("/").status_code == 200
        assert as_owner.post("/experiments/9/cancel").status_code == 404


def test_a_page_allows_only_its_own_scripts_and_forms_need_their_token(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    assert client.get("/")["Content-Security-Policy"].startswith("default-src 'self';")
    assert client.post("/datasets/").status_code == 403


def test_the_log_holds_no_sign_in_link(client, owner, caplog, settings):
    caplog.set_level(logging.INFO, "dpcomp")
    caplog.handler.addFilter(settings.LOGGING["filters"]["links"]["callback"])
    client.get(sign_in_path(owner))
    assert "GET /accounts/sign-in/… 302" in caplog.text
