"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and the remedy.

    `field` is the option at fault, so that a form can show the message beside it.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def blame(field: str) -> Iterator[None]:
    """Attribute to `field` any input error that does not name one itself."""
    try:
        yield
    except InputError as error:
        error.field = error.field or field
        raise
