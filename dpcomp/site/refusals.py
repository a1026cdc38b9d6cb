"""Plain refusals, in the form that the asker reads: JSON, a page, or an alert for htmx."""

import logging
from collections.abc import Callable, Mapping

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.html import format_html

from dpcomp.errors import one_line

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 5


class RefuseWithoutDatabase:
    """Answers 503, and no server error, when a view cannot reach the database."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._respond(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_away = isinstance(error, OperationalError | InterfaceError)
        return database_is_away(request, error) if is_away else None


def database_is_away(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("The database does not answer: %s", one_line(error))
    message = "The site's database does not answer. Nothing is lost. Try again in a moment."
    return refusal(request, message, 503, _RETRY_SECONDS)


def refusal(request: HttpRequest, message: str, status: int, retry_after: int) -> HttpResponse:
    """It needs no database, and no session."""
    headers = {"Retry-After": str(retry_after)}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message, "field": None}, status=status, headers=headers)
    if "HX-Request" in request.headers:
        return alert(message, status, headers)
    page = render_to_string("later.html", {"message": message})
    return HttpResponse(page, status=status, headers=headers)


def alert(message: str, status: int, headers: Mapping[str, str] | None = None) -> HttpResponse:
    """For htmx: the message goes to the top of the page, and the rest stays as it is."""
    place = {"HX-Retarget": "#alert", "HX-Reswap": "innerHTML", "HX-Reselect": "p"}
    page = format_html('<p class="caution">{}</p>', message)
    return HttpResponse(page, status=status, headers={**place, **(headers or {})})
