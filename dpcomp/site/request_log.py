"""One line in the log for each request, except a health check that passes."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from dpcomp.errors import printable

logger = logging.getLogger(__name__)


def log_requests(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def logged(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = respond(request)
        if request.path != "/healthz" or response.status_code != 200:
            logger.info(
                "%s %s %s %d %.0f ms",
                request.META["REMOTE_ADDR"],
                request.method,
                printable(request.path),
                response.status_code,
                1000 * (time.perf_counter() - start),
            )
        return response

    return logged
