"""A row's options, in words."""

from collections.abc import Iterable

from dpcomp.bench.results import Row
from dpcomp.bench.task import title_of
from dpcomp.spelling import option_text
from dpcomp.wording import counted

_PHRASES = {
    "code": "{} code",
    "width": "width {}",
    "zeros": "share of zeros {}",
    "decoding": "{} decoding",
    "kernel": "{} kernel",
    "bandwidth": "bandwidth × {}",
}


def value_text(value: str | float | None) -> str:
    return title_of(value) if isinstance(value, str) else option_text(value)


def option_words(row: Row, keys: Iterable[str]) -> str:
    """What a row has of these options, as in “decision tree, dense code”."""
    phrases = []
    for key in keys:
        if (key, row.get(key)) == ("width", 0):
            phrases.append("default width")
        elif key == "specializations" and row.get(key) is not None:
            phrases.append(counted(row[key], "specialisation"))
        elif row.get(key) not in (None, ""):
            phrases.append(_PHRASES.get(key, "{}").format(value_text(row[key])))
    return ", ".join(phrases)
