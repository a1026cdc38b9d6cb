"""Answers for a page that is out of date: its session has ended, or its data is gone."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render, resolve_url
from django.utils.html import format_html
from django_htmx.http import HTMX_STOP_POLLING

from dpcomp.site.refusals import alert

_GONE = "What this page shows is deleted or private now. Reload the page."


def stale_pages(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def answer(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        is_part = "HX-Request" in request.headers
        wants_sign_in = response.get("Location", "").startswith(resolve_url(settings.LOGIN_URL))
        if wants_sign_in and (is_part or request.method == "POST"):
            # Signing in leads back to the page, because the request itself cannot be repeated.
            sign_in = redirect_to_login(_page_of(request))
            message = format_html('Your session has ended. <a href="{}">Sign in</a>', sign_in.url)
            return alert(message, 401) if is_part else sign_in
        if is_part and response.status_code == 404:
            return alert(_GONE, HTMX_STOP_POLLING)
        if response.status_code == 405 and not request.path.startswith("/api/"):
            response.content = render(request, "405.html").content
        return response

    return answer


def _page_of(request: HttpRequest) -> str:
    try:
        return (
            urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="").geturl()
            or "/"
        )
    except ValueError:
        return "/"
