from collections.abc import Iterator
from contextlib import contextmanager

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from dpcomp.dashboard.paper.files import KINDS, printed
from dpcomp.dashboard.paper.sheets import Sheet
from dpcomp.errors import InputError
from dpcomp.experiments.downloads import attachment

PAGE_SIZE = 25


def refusal(request: HttpRequest, error: InputError, way_back: str) -> HttpResponse:
    """For an address that no form made, so there is no field to put the message beside."""
    context = {"error": error, "way_back": way_back}
    return render(request, "refusal.html", context, status=error.http_status)


@contextmanager
def or_not_found() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Http404(str(error)) from error


def print_response(sheet: Sheet, stem: str, kind: str) -> HttpResponseBase:
    if kind not in KINDS:
        raise Http404
    return attachment(printed(sheet, kind), f"{stem}.{kind}", KINDS[kind])
