"""Proving who one is, without a password."""

import hashlib
import secrets
from datetime import timedelta
from typing import TypeVar

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Model
from django.http import Http404, HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from dpcomp.accounts.models import ApiToken

OWNER = "owner"
LINK_LIFETIME = timedelta(hours=24)
_LINK_SALT = "dpcomp.sign-in-link"

_Owned = TypeVar("_Owned", bound=Model)


def local_owner() -> User:
    """The account of whoever can run commands on the site's machine."""
    defaults = {"password": make_password(None), "is_staff": True, "is_superuser": True}
    return User.objects.get_or_create(username=OWNER, defaults=defaults)[0]


def signed_in(request: HttpRequest) -> User:
    """For a view that has already turned visitors away."""
    assert isinstance(request.user, User)
    return request.user


def own_unless_gone(
    request: HttpRequest, model: type[_Owned], pk: int, owner: str = "owner"
) -> _Owned | None:
    """For removing it. After a second click it is gone, and that is no error."""
    found = model._default_manager.filter(pk=pk).first()
    if found and getattr(found, owner) != request.user:
        raise Http404
    return found


def sign_in_path(user: User) -> str:
    return reverse(
        "sign-in-link", args=[signing.dumps([user.pk, _password_mark(user)], salt=_LINK_SALT)]
    )


def user_of_link(signed: str) -> User | None:
    try:
        pk, mark = signing.loads(signed, salt=_LINK_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=pk, is_active=True).first()
    return user if user and mark == _password_mark(user) else None


def _password_mark(user: User) -> str:
    """A link ends with the password that it was made under."""
    return salted_hmac(_LINK_SALT, user.password, algorithm="sha256").hexdigest()[:16]


def issue_token(user: User, name: str = "", ticket: str = "") -> str:
    """A form carries a random `ticket`, so that sending it twice gives one token."""
    token = token_of(user, ticket or secrets.token_urlsafe(32))
    ApiToken.objects.get_or_create(digest=digest_of(token), defaults={"user": user, "name": name})
    return token


def token_of(user: User, ticket: str) -> str:
    mixed = salted_hmac("dpcomp.token", f"{user.pk}:{ticket}", algorithm="sha256")
    return f"dpcomp_{urlsafe_base64_encode(mixed.digest())}"


def user_of_token(token: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest_of(token), is_active=True).first()


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
