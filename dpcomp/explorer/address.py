"""The parts of the explorer's address that every task has."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from django.db.models import Model

from dpcomp.errors import InputError
from dpcomp.wording import counted

MAX_SHAPES = 24

Asked = Mapping[str, str]
"""An address's parameters. A list is joined by commas."""


_Choice = TypeVar("_Choice")


_Data = TypeVar("_Data", bound=Model)


class NothingStoredError(InputError):
    http_status = 404


class HeldDataGoneError(InputError):
    def __init__(self) -> None:
        super().__init__("The dataset that this address holds is deleted or private.", "data")


def keys_named(asked: Asked) -> list[int]:
    return _keys_in(asked, "data")[:1] + _keys_in(asked, "shapes")


def named_data(
    asked: Asked, offered: Iterable[_Data]
) -> tuple[_Data | None, list[_Data], list[str]]:
    """The one to hold, those to compare, and a note on any of the latter that is gone."""
    by_key = {each.pk: each for each in offered}
    held, compared = _keys_in(asked, "data")[:1], _keys_in(asked, "shapes")
    if held and held[0] not in by_key:
        raise HeldDataGoneError
    found = [by_key[key] for key in compared if key in by_key]
    gone = len(compared) - len(found)
    notes = [f"Left out, as deleted or private: {counted(gone, 'dataset')} of this address."]
    return by_key[held[0]] if held else None, found, notes if gone else []


def chosen(choices: Mapping[Any, _Choice], key: Any, field: str) -> _Choice:
    if key not in choices:
        offer = f" Choose from {', '.join(choices)}." if isinstance(key, str) else ""
        raise InputError(f"“{key}” is not on this site, as {field}.{offer}", field)
    return choices[key]


def _keys_in(asked: Asked, field: str) -> list[int]:
    texts = list(dict.fromkeys(filter(None, asked.get(field, "").split(","))))
    if not all(text.isascii() and text.isdecimal() and len(text) < 19 for text in texts):
        raise InputError(f"Give {field} by number, as the menus do.", field)
    if len(texts) > MAX_SHAPES:
        raise InputError(f"Compare up to {MAX_SHAPES} datasets at once, not {len(texts)}.", field)
    return list(map(int, texts))
