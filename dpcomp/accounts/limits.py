"""What a view declares about its cost. `site/limits.py` enforces it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from django.http import HttpRequest

_View = TypeVar("_View", bound=Callable[..., Any])


@dataclass(frozen=True)
class Limit:
    """A decorator for a view, or for an API route's function."""

    kind: Literal["sign-in", "uploads", "compute", "previews"] | None = None
    """The rate limit that its requests count against."""
    costly: bool | Callable[[HttpRequest], bool] = False
    """Whether a request may take seconds or hundreds of megabytes, and so needs a turn."""

    def __call__(self, view: _View) -> _View:
        vars(view)["limit"] = self
        return view

    def applies_to(self, request: HttpRequest) -> bool:
        """Showing a form is free, and sending it is not."""
        return request.method == "POST" or self.kind in (None, "previews")

    def needs_turn(self, request: HttpRequest) -> bool:
        return self.costly(request) if callable(self.costly) else self.costly


unlimited = Limit()
"""For a cheap read, and for stopping work or leaving, which must always be possible."""
