"""What the API's routes share: proof of who asks, paging, and the form of a refusal."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.security import HttpBearer
from pydantic import create_model

from dpcomp.accounts.access import user_of_token
from dpcomp.bench.options import free_the_name_schema
from dpcomp.errors import InputError

_Row = TypeVar("_Row", bound=Model)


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


def check_fields(
    request: HttpRequest, known: Sequence[str], may_be_blank: Container[str] = ()
) -> None:
    """A field that was passed over would start other work than was asked for."""
    for name in request.POST:
        is_left_blank = name in may_be_blank and not request.POST[name]
        if name not in known and not is_left_blank:
            remedy = f"Choose from {', '.join(known)}." if known else "Put the view in the address."
            raise InputError(f"There is no option “{name}”. {remedy}", name)
        if len(request.POST.getlist(name)) > 1:
            raise InputError(f"{name} is given twice. Give it once, with commas.", name)
    for name in request.FILES:
        if name != "file" or len(request.FILES.getlist(name)) > 1:
            raise InputError("Send one file, as “file”, and each option as text.", name)


def text_schema(name: str, helps: Mapping[str, str], base: type[Schema] = Schema) -> Any:
    """Fields that each take text, and may be left out."""
    fields: dict[str, Any] = {key: (str, Field("", description=x)) for key, x in helps.items()}
    parent = free_the_name_schema(create_model(f"{name}Base", __base__=base))
    return create_model(name, __base__=parent, **fields)


def text_fields(request: HttpRequest, options: Schema) -> dict[str, Any]:
    check_fields(request, list(type(options).model_fields))
    return options.model_dump()


class Paging(Schema):
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=2**31)

    def of(self, rows: QuerySet[_Row], describe: Callable[[list[_Row]], Iterable[Any]]) -> Any:
        items = describe(list(rows[self.offset : self.offset + self.limit]))
        return {"items": list(items), "count": rows.count()}


def page_of(item: type[Schema]) -> type[Schema]:
    items: Any = list[item]  # type: ignore[valid-type]
    return create_model(f"{item.__name__}Page", __base__=Schema, items=items, count=int)


# In OpenAPI, an empty requirement among the others makes a token optional.
OPEN: dict[str, Any] = {"auth": [TokenAuth(), anyone], "openapi_extra": {"security": [{}]}}
# For routes that pass over a wrong token, where `OPEN` ones refuse it.
IGNORING_WRONG_TOKEN: dict[str, Any] = OPEN | {"auth": [TokenAuth(), lambda request: True]}
REFUSALS = {frozenset([400, 401, 403, 404, 429]): Refusal}
