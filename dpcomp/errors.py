"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and the remedy.

    `field` is the option at fault, so that a form can show the message beside it.
    """

    http_status = 400

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class QuotaError(InputError):
    """The request is sound, but its sender has had their share for now."""

    http_status = 429


class UnavailableError(InputError):
    """The request is sound, but this site cannot serve it."""

    http_status = 503


class NoResultError(InputError):
    """The request is sound, but the algorithms that it needs failed."""


@contextmanager
def blame(field: str) -> Iterator[None]:
    """Attribute to `field` any input error that does not name one itself."""
    try:
        yield
    except InputError as error:
        error.field = error.field or field
        raise


@contextmanager
def refusing(message: str, *faults: type[Exception]) -> Iterator[None]:
    """Turn a library's `faults` into an input error. One that is raised within stays as it is."""
    try:
        yield
    except InputError:
        raise
    except faults as error:
        raise InputError(message) from error


def printable(text: str) -> str:
    """A column's name or a program's error must not be able to steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())
