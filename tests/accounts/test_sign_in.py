import time

import pytest
from django.contrib.auth import get_user

from dpcomp.accounts import access
from dpcomp.accounts.models import ApiToken

pytestmark = pytest.mark.django_db


def test_a_link_signs_the_local_owner_in(client):
    assert client.get(access.sign_in_path(access.local_owner())).url == "/"
    assert get_user(client) == access.local_owner()
    assert not get_user(client).has_usable_password()


def assert_refused(client, path):
    response = client.get(path)
    assert response.status_code == 403
    assert "Restart" in response.text
    assert get_user(client).is_anonymous


def test_a_link_altered_to_name_another_user_is_refused(client, owner, outsider):
    theirs, mine = (access.sign_in_path(user).partition(":") for user in (owner, outsider))
    assert_refused(client, f"{theirs[0]}:{mine[2]}")


def test_an_expired_link_is_refused(client, owner, monkeypatch):
    long_ago = time.time() - access.LINK_LIFETIME.total_seconds() - 60
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: long_ago)
        path = access.sign_in_path(owner)
    assert_refused(client, path)


def test_a_token_is_stored_only_as_its_hash(owner):
    token = access.issue_token(owner)
    stored = ApiToken.objects.values().get()
    assert token.removeprefix("dpcomp_") not in str(stored)
    assert access.user_of_token(token) == owner
    assert access.user_of_token(stored["digest"]) is None


def test_a_closed_account_loses_its_link_and_token(client, owner):
    path, token = access.sign_in_path(owner), access.issue_token(owner)
    owner.is_active = False
    owner.save()
    assert_refused(client, path)
    assert access.user_of_token(token) is None
