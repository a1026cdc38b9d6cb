"""Plain refusals, in the form that the asker reads: JSON, a page, or an alert for htmx."""

import contextlib
import errno
import io
import logging
import sys
from collections.abc import Callable, Mapping

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.views import defaults

from dpcomp.errors import one_line

logger = logging.getLogger(__name__)

_RETRY_SECONDS, _RETRY_FULL_DISK_SECONDS = 5, 60
_POSTGRES_DISK_FULL = "53100"


class LostBody(io.BytesIO):
    """Stands for a request's body that the web server had no room to keep."""


class RefuseWithoutStorage:
    """Answers 503, and no server error, when the disk is full or the database is away."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if isinstance(request.META.get("wsgi.input"), LostBody):
            return _disk_is_full(request)
        return self._respond(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _without_storage(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """Errors in middleware, which parses uploads and reads sessions, arrive only here."""
    return _without_storage(request, sys.exception()) or defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django blames the request for a session that it could not save."""
    return _without_storage(request, exception) or defaults.bad_request(request, exception)


def _without_storage(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    causes = []
    while error:
        causes.append(error)
        error = error.__context__
    if any(map(_means_full_disk, causes)):
        return _disk_is_full(request)
    for cause in causes:
        if isinstance(cause, OperationalError | InterfaceError):
            logger.error("The database does not answer: %s", one_line(cause))
            message = "The site's database does not answer. Nothing is lost. Try again in a moment."
            return refusal(request, message, 503, _RETRY_SECONDS)
    return None


def _means_full_disk(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "pgcode", None) == _POSTGRES_DISK_FULL
    )


def _disk_is_full(request: HttpRequest) -> HttpResponse:
    # Or half an upload would keep the disk full until the next garbage collection.
    for handler in request.upload_handlers:
        with contextlib.suppress(OSError):
            handler.upload_interrupted()
    logger.error("The disk is full.")
    message = "The site's disk is full. What was stored before is safe. Try again later."
    return refusal(request, message, 503, _RETRY_FULL_DISK_SECONDS)


def refusal(request: HttpRequest, message: str, status: int, retry_after: int) -> HttpResponse:
    """It needs no database, and no session."""
    headers = {"Retry-After": str(retry_after)}
    response: HttpResponse
    if request.path.startswith("/api/"):
        response = JsonResponse({"detail": message, "field": None}, status=status, headers=headers)
    elif "HX-Request" in request.headers:
        response = alert(message, status, headers)
    else:
        page = render_to_string("later.html", {"message": message})
        response = HttpResponse(page, status=status, headers=headers)
    # Django logs every 503 as an error, so a flood of requests would fill the log.
    vars(response)["_has_been_logged"] = True
    return response


def alert(message: str, status: int, headers: Mapping[str, str] | None = None) -> HttpResponse:
    """For htmx: the message goes to the top of the page, and the rest stays as it is."""
    place = {"HX-Retarget": "#alert", "HX-Reswap": "innerHTML", "HX-Reselect": "p"}
    page = format_html('<p class="caution">{}</p>', message)
    return HttpResponse(page, status=status, headers={**place, **(headers or {})})
