"""What the API's routes share: proof of who asks, and the form of a refusal."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Schema
from ninja.security import HttpBearer

from dpcomp.accounts.access import user_of_token
from dpcomp.errors import InputError


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := user_of_token(token):
            request.user = user
        return user


def anyone(request: HttpRequest) -> bool:
    """After `TokenAuth`, for a route where a token only shows more. A wrong one is refused."""
    return "Authorization" not in request.headers


class Refusal(Schema):
    detail: str
    field: str | None = None


def check_fields(request: HttpRequest, known: Sequence[str]) -> None:
    """A field that was passed over would start other work than was asked for."""
    for name in request.POST:
        if name not in known:
            raise InputError(f"There is no option “{name}”. Choose from {', '.join(known)}.", name)
        if len(request.POST.getlist(name)) > 1:
            raise InputError(f"{name} is given twice. Give it once, with commas.", name)
    for name in request.FILES:
        if name != "file" or len(request.FILES.getlist(name)) > 1:
            raise InputError("Send one file, as “file”, and each option as text.", name)
