"""Answering a request again if something that it used was deleted while it ran.

A request reads in several queries, and another may commit between two of them. The second run
sees the data as it is now, and so gives the page without the deleted thing, or a plain 404.
"""

import logging
from collections.abc import Callable

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)

_MOST_REPEATS = 3
_DEADLOCK = "40P01"


class RepeatAfterRace:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._respond(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """A fault of the site's own recurs, and is raised as usual."""
        if not (match := request.resolver_match) or not _may_be_a_race(request, error):
            return None
        for _ in range(_MOST_REPEATS):
            logger.info("Answering again after %r.", error)
            for upload in request.FILES.values():
                upload.seek(0)  # type: ignore[union-attr]
            try:
                return match.func(request, *match.args, **match.kwargs)  # type: ignore[no-any-return]
            except Exception as again:
                if not _may_be_a_race(request, error := again):
                    break
        raise error


def _may_be_a_race(request: HttpRequest, error: Exception) -> bool:
    """A view that writes does so in one transaction, or finds again what it wrote before."""
    if isinstance(error, ObjectDoesNotExist | IntegrityError):
        return True
    if getattr(error.__cause__, "pgcode", None) == _DEADLOCK:
        return True
    # Rows that vanish between two queries leave a key or a list of results empty.
    return request.method in ("GET", "HEAD") and isinstance(error, LookupError | ValueError)
