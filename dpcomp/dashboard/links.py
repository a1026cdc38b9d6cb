"""The addresses that lead back to a result."""

from collections.abc import Mapping
from urllib.parse import urlencode

from dpcomp.bench.results import Row, epsilon_of
from dpcomp.spelling import number_text


def release_query(label: str, epsilon: float | None, **more: int | str) -> str:
    level = {"epsilon": number_text(epsilon)} if epsilon else {}
    return urlencode({"algorithm": label, **level, **more}, safe=":")


def view_query(address: Mapping[str, str], **changes: str) -> str:
    """An address of the explorer. An empty value takes its default."""
    return urlencode({name: x for name, x in {**address, **changes}.items() if x}, safe=":,=@")


def link_to(row: Row, conditions: str = "") -> str:
    """The address of a row's first trial. `conditions` are names, with spaces between them."""
    place = {name: row[name] for name in conditions.split() if row.get(name) is not None}
    return release_query(row["algorithm"], epsilon_of(row), **place)
