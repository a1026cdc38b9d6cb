"""Enforcing each view's `Limit`, before the request's body is parsed."""

import functools
import inspect
import logging
import math
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from ninja.operation import PathView

from dpcomp.accounts.access import user_of_token
from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.site.gate import BusyError, gate
from dpcomp.site.refusals import refusal

logger = logging.getLogger(__name__)

# For Django's admin site, and the views of other packages.
_UNDECLARED = Limit("compute")
_NOUNS = {"sign-in": "tries to sign in", "compute": "requests for work"}
# A form is more trouble to send again than a page is to reload.
_PATIENCE_SECONDS, _PATIENCE_OF_POST_SECONDS = 3, 10
_RETRY_SECONDS = 3
_BUSY = "The site is busy with other costly requests. Try again in a few seconds."

counts = MemoryStorage()
_limiter = FixedWindowRateLimiter(counts)


def enforce_limits(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def limited(request: HttpRequest) -> HttpResponse:
        limit = _limit_of(request)
        if limit == unlimited or not limit.applies_to(request):
            return respond(request)
        account = None if limit.kind == "sign-in" else _account_of(request)
        visitor = f"user-{account}" if account else f"address-{request.META['REMOTE_ADDR']}"
        if limit.kind and (refused := _count(request, limit.kind, visitor)):
            return refused
        if not limit.needs_turn(request):
            return respond(request)
        patience = _PATIENCE_OF_POST_SECONDS if request.method == "POST" else _PATIENCE_SECONDS
        try:
            with gate.turn(visitor, is_account=bool(account), patience=patience):
                return respond(request)
        except BusyError:
            return refusal(request, _BUSY, 503, _RETRY_SECONDS)

    return limited


@functools.cache
def declared_limits(view: Callable[..., Any]) -> dict[str, Limit | None]:
    """By method, or under "" for all. The API's routes at one address share a view."""
    around = inspect.getclosurevars(view).nonlocals if inspect.isfunction(view) else {}
    if isinstance(routes := around.get("self"), PathView):
        return {
            method: getattr(route.view_func, "limit", None)
            for route in routes.operations
            for method in route.methods
        }
    return {"": getattr(view, "limit", None)}


def _limit_of(request: HttpRequest) -> Limit:
    try:
        declared = declared_limits(resolve(request.path_info).func)
    except Resolver404:
        return unlimited
    return declared.get(request.method or "") or declared.get("") or _UNDECLARED


def _account_of(request: HttpRequest) -> int | None:
    token = request.headers.get("Authorization", "").partition(" ")[2]
    return ((token and user_of_token(token)) or request.user).pk


def _count(request: HttpRequest, kind: str, visitor: str) -> HttpResponse | None:
    """A refusal, if this request is one too many."""
    most = settings.RATE_LIMITS.get(kind)
    if not most or _limiter.hit(rate := RateLimitItemPerMinute(most), kind, visitor):
        return None
    if counts.get(rate.key_for(kind, visitor)) == most + 1:
        logger.warning("%s has passed the limit on %s.", visitor, kind)
    ends = _limiter.get_window_stats(rate, kind, visitor).reset_time
    wait = max(1, math.ceil(ends - time.time()))
    message = (
        f"That is more than {most} {_NOUNS.get(kind, kind)} in a minute, which is this site's "
        f"limit. Try again in {wait} seconds."
    )
    return refusal(request, message, 429, wait)
