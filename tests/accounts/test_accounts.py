import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from dpcomp.accounts.access import issue_token, local_owner, user_of_token
from dpcomp.accounts.models import ApiToken
from dpcomp.accounts.views import MAX_TOKENS
from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Problem

pytestmark = pytest.mark.django_db

PASSWORD = "plum harbour 41"


def sign_up(client, name="carol", password=PASSWORD, query=""):
    fields = {"username": name, "password1": password, "password2": password}
    return client.post(f"/accounts/sign-up/{query}", fields)


def test_signing_up_signs_in_without_any_special_right(client):
    assert sign_up(client, query="?next=/submit/").url == "/submit/"
    assert "carol" in client.get("/accounts/").text
    assert client.get("/admin/").status_code == 302
    again = Client().post("/accounts/sign-in/", {"username": "carol", "password": PASSWORD})
    assert again.status_code == 302


@pytest.mark.parametrize("elsewhere", ["//example.invalid/", "https://example.invalid/", "logout"])
def test_signing_up_leads_only_to_this_site(client, elsewhere):
    assert sign_up(client, query=f"?next={elsewhere}").url == "/"


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [
        ("Owner", PASSWORD, "kept for the site"),
        ("ｏwner", PASSWORD, "kept for the site"),
        ("ALICE", PASSWORD, "already exists"),
        ("carol", "password", "too common"),
    ],
)
def test_a_bad_sign_up_says_why(client, owner, name, password, message):
    response = sign_up(client, name, password)
    assert (response.status_code, User.objects.count()) == (400, 1)
    assert message in response.text


def test_the_operator_can_close_sign_up(client, settings):
    assert "Create an account" in client.get("/accounts/sign-in/").text
    settings.SIGN_UP = False
    assert "Create an account" not in client.get("/accounts/sign-in/").text
    assert (sign_up(client).status_code, User.objects.count()) == (403, 0)


def test_changing_a_password_takes_the_old_one_and_signs_others_out(client):
    sign_up(client)
    other = Client()
    other.login(username="carol", password=PASSWORD)
    new = dict.fromkeys(["new_password1", "new_password2"], "linen orchard 52")
    assert client.post("/accounts/password/", new | {"old_password": "wrong"}).status_code == 400
    assert client.post("/accounts/password/", new | {"old_password": PASSWORD}).status_code == 302
    assert (client.get("/accounts/").status_code, other.get("/accounts/").status_code) == (200, 302)
    assert other.login(username="carol", password="linen orchard 52")


def test_the_local_owner_can_set_a_first_password(client):
    client.force_login(local_owner())
    client.post("/accounts/password/", dict.fromkeys(["new_password1", "new_password2"], PASSWORD))
    assert Client().login(username="owner", password=PASSWORD)


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_its_owner_alone(
    client, owner, as_owner, as_outsider
):
    (token,) = re.findall(
        r"dpcomp_[\w-]{40,}", as_owner.post("/accounts/", {"name": "laptop"}).text
    )
    assert user_of_token(token) == owner
    assert token not in as_owner.get("/accounts/").text + str(ApiToken.objects.values().get())
    assert "laptop" not in as_outsider.get("/accounts/").text
    revoke = f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke"
    for path in ("/accounts/", "/accounts/password/", revoke):
        assert client.post(path, {"name": "x"}).url.startswith("/accounts/sign-in/")
    assert (as_outsider.post(revoke).status_code, as_owner.get(revoke).status_code) == (404, 405)
    assert user_of_token(token) == owner
    as_owner.post(revoke)
    assert user_of_token(token) is None


def test_tokens_are_limited(owner, as_owner):
    for _ in range(MAX_TOKENS):
        issue_token(owner)
    assert "Revoke one" in as_owner.post("/accounts/", {"name": "more"}).text
    assert ApiToken.objects.count() == MAX_TOKENS


def test_the_admin_site_lists_and_removes_contributions(client, owner, dataset, submit):
    submit()
    issue_token(owner)
    client.force_login(local_owner())
    for model in ("auth/user", "accounts/apitoken", "catalog/dataset", "catalog/contestant"):
        assert client.get(f"/admin/{model}/").status_code == 200
    assert client.get(f"/admin/catalog/dataset/{dataset.pk}/change/").status_code == 200
    client.post(f"/admin/catalog/dataset/{dataset.pk}/delete/", {"post": "yes"})
    assert not Dataset.objects.exists()
    assert not Problem.objects.exists()
