"""Limits on how often one visitor may ask for what is costly, or may guess a password."""

import logging
import math
import re
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.core.cache import cache
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse

from dpcomp.accounts.access import user_of_token
from dpcomp.site.refusals import database_is_away, refusal

logger = logging.getLogger(__name__)

_WINDOW_SECONDS = 60
# The first that fits decides. Stopping work and leaving are never limited.
_KINDS = {
    "": r"(POST \S*/(sign-out/|cancel|stop|delete|withdraw|revoke|remove|unpublish)|DELETE .*)",
    "sign-in": r"POST /(accounts/(sign-in|sign-up|password)|admin/login)/",
    "uploads": r"POST /(datasets/(\d+/read)?|submit/|workloads/share"
    r"|api/v1/(datasets(/\d+/reading)?|algorithms|workloads|advice))",
    "previews": r"\w+ \S*/(histogram|classes|preview|release|(release|queries|table)\.csv"
    r"|bundle(\.zip)?|download|file)",
    "compute": r"POST .*",
}
_NOUNS = {"sign-in": "tries to sign in", "compute": "requests for work"}
_counting = threading.Lock()


def rate_limits(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def limited(request: HttpRequest) -> HttpResponse:
        asked = f"{request.method} {request.path}"
        kind = next((kind for kind, fits in _KINDS.items() if re.fullmatch(fits, asked)), "")
        if not (most := settings.RATE_LIMITS.get(kind)):
            return respond(request)
        try:
            who = _visitor(request, by_address=kind == "sign-in")
        except (OperationalError, InterfaceError) as error:
            return database_is_away(request, error)
        count, wait = _count(f"rate:{kind}:{who}")
        if count <= most:
            return respond(request)
        if count == most + 1:
            logger.warning("%s has passed the limit on %s.", who, kind)
        message = (
            f"That is more than {most} {_NOUNS.get(kind, kind)} in a minute, which is this site's "
            f"limit. Try again in {wait} seconds."
        )
        return refusal(request, message, 429, wait)

    return limited


def _visitor(request: HttpRequest, *, by_address: bool) -> str:
    user = None
    if not by_address:
        token = request.headers.get("Authorization", "").partition(" ")[2]
        user = (token and user_of_token(token)) or request.user
    return f"user-{user.pk}" if user and user.pk else f"address-{request.META['REMOTE_ADDR']}"


def _count(key: str) -> tuple[int, int]:
    """With this request, and the seconds until counting starts afresh."""
    with _counting:
        now = time.monotonic()
        count, ends = cache.get(key, (0, now + _WINDOW_SECONDS))
        cache.set(key, (count + 1, ends), ends - now)
    return count + 1, max(1, math.ceil(ends - now))
