"""The ways in, and who may see and change what."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from dpcomp.accounts.access import issue_token, local_owner
from dpcomp.bench.programs.launchers import PlainProcess
from dpcomp.bench.programs.package import MAX_BYTES, read_package
from dpcomp.bundled.starters import starters
from dpcomp.catalog import launching
from dpcomp.catalog.models import Contestant, ProgramFile
from dpcomp.experiments import contestants
from dpcomp.experiments.models import Review
from tests.programs.support import python

API = "/api/v1/algorithms"


def with_token(user):
    return Client(headers={"Authorization": f"Bearer {issue_token(user)}"})


def post(client, content=None, path=API, **fields):
    return client.post(path, {"file": SimpleUploadedFile("Mine.py", content or python()), **fields})


@pytest.fixture
def api(api, sandbox):
    return api


def test_versions_are_told_apart_by_content_and_never_change(api, outsider):
    answers = [
        post(api),
        post(api, name="mine"),
        post(api, python(top="# better"), name="MINE"),
        post(with_token(outsider), name="mine"),
    ]
    assert [each.status_code for each in answers] == [201, 200, 201, 201]
    first, same, second, others = (each.json() for each in answers)
    assert (first["id"], first["status"]) == (same["id"], "queued")
    assert [(each["name"], each["version"]) for each in (second, others)] == [
        ("Mine", 2),
        ("mine", 1),
    ]
    assert api.get(f"{first['page']}source").content == python()
    api.delete(f"{API}/{second['id']}")
    assert post(api, python(top="# other")).json()["version"] == 3


@pytest.mark.parametrize(
    ("content", "fields", "field"),
    [
        (b"def run(:", {}, "file"),
        (bytes(MAX_BYTES + 1), {}, "file"),
        (None, {"name": "Identity"}, "name"),
        (None, {"name": "n" * 61}, "name"),
        (None, {"name": "a\x07"}, "name"),
    ],
    ids=range(5),
)
def test_bad_input_is_refused_and_nothing_is_stored(api, as_owner, content, fields, field):
    refusal = post(api, content, **fields)
    assert (refusal.status_code, refusal.json()["field"]) == (400, field)
    assert f'id="id_{field}_error"' in post(as_owner, content, "/submit/", **fields).text
    assert not Contestant.objects.exists()


def test_a_misspelt_option_does_not_publish_a_draft(api):
    assert [post(api, **each).status_code for each in ({"daft": 1}, {"draft": "?"})] == [400, 400]
    assert post(api, draft="true").json()["draft"] is True
    assert post(api).json()["draft"] is True


def test_quotas_hold_for_each_person(api, outsider, monkeypatch):
    for number in range(contestants.MAX_UNFINISHED):
        post(api, name=f"n{number}")
    assert post(api).status_code == 429
    assert post(with_token(outsider)).status_code == 201
    monkeypatch.setattr(contestants, "MAX_PER_DAY", contestants.MAX_UNFINISHED + 1)
    for contestant in Contestant.objects.all():
        contestants.withdraw(contestant)
    assert post(api).status_code == 201
    assert "in 24 hours" in post(api, name="more").json()["detail"]


def test_a_retry_counts_towards_the_quota(api, monkeypatch):
    monkeypatch.setattr(contestants, "MAX_PER_DAY", 2)
    answers = []
    for _ in range(3):
        answers.append(post(api).status_code)
        Review.objects.update(status="failed")
    assert answers == [201, 200, 429]


@pytest.fixture
def no_sandbox(monkeypatch):
    launching._try_sandbox.cache_clear()
    monkeypatch.setenv("PATH", "/nowhere")


def test_without_a_sandbox_the_site_says_why_and_refuses(no_sandbox, owner, as_owner, settings):
    refusal = post(with_token(owner))
    assert refusal.status_code == 503
    assert "bwrap is not installed" in refusal.json()["detail"]
    assert "bwrap is not installed" in as_owner.get("/submit/").text
    assert post(as_owner, path="/submit/").status_code == 503
    assert not Contestant.objects.exists()
    settings.TRUST_SUBMISSIONS = True
    assert post(with_token(owner)).status_code == 201
    assert isinstance(launching.site_launcher(), PlainProcess)


def test_a_worker_without_a_sandbox_runs_nothing(enter, drain, request, tmp_path):
    enter(python(top=f"open({str(tmp_path / 'ran')!r}, 'w')"))
    request.getfixturevalue("no_sandbox")
    drain()
    assert "sandbox does not work" in Review.objects.get().reason
    assert not (tmp_path / "ran").exists()


def test_the_site_never_reads_an_algorithm_as_a_path(api, people, flowers, tmp_path):
    (path := tmp_path / "mine.py").write_bytes(python())
    for content, fields in [
        (people, {"columns": "age", "algorithms": path}),
        (flowers, {"target": "kind", "publisher": path}),
        (flowers, {"task": "kde", "target": "kind", "features": "height", "resampler": path}),
    ]:
        assert "There is no" in post(api, content, "/api/v1/datasets", **fields).json()["detail"]


def test_a_visitor_can_submit_nothing(client, sandbox, db):
    assert post(client).status_code == 401
    assert post(client, path="/submit/").url.startswith("/accounts/sign-in/")
    assert not Contestant.objects.exists()


def test_a_draft_is_for_its_owner_alone(client, as_owner, as_outsider, api, outsider, enter):
    published = enter(python(top="# first"), "unsung")
    draft = enter(name="unsung", draft=True)
    page = draft.get_absolute_url()
    for path in (page, f"{page}review", f"{page}source", f"{API}/{draft.pk}"):
        assert as_owner.get(path).status_code == 200
        assert {other.get(path).status_code for other in (client, as_outsider)} == {404}
    askers = (api, with_token(outsider), Client(headers={"Authorization": "Bearer wrong"}))
    assert [each.get(f"{API}/{draft.pk}").status_code for each in askers] == [200, 404, 401]
    assert page in as_owner.get(published.get_absolute_url()).text
    for path in (published.get_absolute_url(), "/leaderboards/", "/accounts/"):
        assert page not in as_outsider.get(path).text


@pytest.mark.parametrize(
    ("method", "route", "changed"),
    [
        ("post", "/algorithms/{}/publish", "public"),
        ("post", "/algorithms/{}/withdraw", "withdrawn"),
        ("post", API + "/{}/publish", "public"),
        ("delete", API + "/{}", "withdrawn"),
    ],
)
def test_only_the_owner_changes_a_submission(
    client, owner, as_owner, as_outsider, api, outsider, enter, method, route, changed
):
    contestant = enter(draft=changed == "public")
    path, is_api = route.format(contestant.pk), route.startswith(API)
    from_elsewhere = Client(enforce_csrf_checks=True)
    from_elsewhere.force_login(owner)
    other, own = (with_token(outsider), api) if is_api else (as_outsider, as_owner)
    refused = [getattr(each, method)(path).status_code for each in (client, other, from_elsewhere)]
    assert refused == ([401, 404, 401] if is_api else [302, 404, 403])
    own.get(path)
    assert not Contestant.objects.filter(**{changed: True}).exists()
    getattr(own, method)(path)
    assert Contestant.objects.filter(**{changed: True}).exists()


def test_nobody_changes_a_built_in(built_ins, client):
    built_ins("identity")
    pk = Contestant.objects.get().pk
    assert with_token(local_owner()).delete(f"{API}/{pk}").status_code == 404
    assert "dpcomp run flight-delays" in client.get("/algorithms/identity/").text


def test_the_operator_can_withdraw_a_submission_and_its_code_goes(client, enter):
    contestant = enter()
    client.force_login(local_owner())
    chosen = {"action": "withdraw_selected", "_selected_action": contestant.pk}
    client.post("/admin/catalog/contestant/", chosen)
    assert not ProgramFile.objects.exists()
    assert "was withdrawn" in client.get(contestant.get_absolute_url()).text
    assert client.get(f"{contestant.get_absolute_url()}source").status_code == 404


def test_the_form_states_the_licence_and_offers_sound_examples(as_owner, sandbox):
    assert "MIT licence" in as_owner.get("/submit/").text
    for name in starters():
        assert read_package(as_owner.get(f"/submit/examples/{name}").content).manifest.summary
    assert as_owner.get("/submit/examples/..").status_code == 404
