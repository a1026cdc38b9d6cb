"""Proving who one is, without a password."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest
from django.urls import reverse

from dpcomp.accounts.models import ApiToken

OWNER = "owner"
LINK_LIFETIME = timedelta(hours=24)
_LINK_SALT = "dpcomp.sign-in"


def local_owner() -> User:
    """The account of whoever can run commands on the site's machine."""
    defaults = {"password": make_password(None), "is_staff": True, "is_superuser": True}
    return User.objects.get_or_create(username=OWNER, defaults=defaults)[0]


def signed_in(request: HttpRequest) -> User:
    """For a view that has already turned visitors away."""
    assert isinstance(request.user, User)
    return request.user


def sign_in_path(user: User) -> str:
    return reverse("sign-in-link", args=[signing.dumps(user.pk, salt=_LINK_SALT)])


def user_of_link(signed: str) -> User | None:
    try:
        pk = signing.loads(signed, salt=_LINK_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None
    return User.objects.filter(pk=pk, is_active=True).first()


def issue_token(user: User, name: str = "") -> str:
    token = f"dpcomp_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(token))
    return token


def user_of_token(token: str) -> User | None:
    return User.objects.filter(api_tokens__digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
