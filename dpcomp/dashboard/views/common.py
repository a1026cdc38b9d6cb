from collections.abc import Iterator
from contextlib import contextmanager

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from dpcomp.errors import InputError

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
