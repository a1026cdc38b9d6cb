"""The content security policy, which keeps a page to this site's own scripts and files."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

# Plotly styles its figures inline, and draws a heat map as a picture.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def add_policy_header(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[..., HttpResponse]:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response["Content-Security-Policy"] = _POLICY
        return response

    return with_policy
