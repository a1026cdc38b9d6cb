"""Columns that seem to say whose row it is."""

import re
from collections import Counter

from dpcomp.tables.table import Table
from dpcomp.wording import PublicNote

_ROWS_LOOKED_AT, _LEAST_DISTINCT = 20_000, 20
_PEOPLE = (
    "person|people|patient|user|customer|client|member|subject|participant|respondent|student|"
    "employee|individual|household|account|visitor|donor|voter|driver|author|device|kunde|"
    "e ?mail|mrn|ssn|nhs|social security|passport"
)
_NAME = re.compile(
    rf"(.* )?((u|p|uu|gu)?id|identifier|"
    rf"({_PEOPLE}) ?(id|n[or]|number|key|code|name)?)"
)
# Such as P00123 or 3f2a9c: a code with letters and several digits, and no date or amount.
_CODE = re.compile(r"(?=.*[a-z])(?=(.*\d){3})[\w-]{5,}|\S+@\S+", re.IGNORECASE)


def identifiers(table: Table) -> dict[str, float]:
    """Each with the mean number of rows that a value has among the first rows."""
    first = list(zip(*table.preview(), strict=True))
    likely = [
        name
        for name, cells in zip(table.names, first, strict=False)
        if _NAME.fullmatch(_words(name)) or all(map(_CODE.fullmatch, cells))
    ]
    found = {}
    for name, cells in zip(likely, table.first_cells(likely, _ROWS_LOOKED_AT), strict=True):
        if len(counts := Counter(filter(None, cells))) >= _LEAST_DISTINCT:
            found[name] = counts.total() / len(counts)
    return found


def repeating_identifier(table: Table) -> str | None:
    """The likeliest to name a person with several rows."""
    repeating = {name: rows for name, rows in identifiers(table).items() if rows > 1}

    def doubt(name: str) -> tuple[bool, float]:
        # A hospital or a shop has far more rows than a person.
        return not re.search(_PEOPLE, _words(name)), repeating[name]

    return min(repeating, key=doubt, default=None)


def unit_notes(table: Table, remedy: str = "") -> list[str]:
    """For a run that protects rows."""
    if not (name := repeating_identifier(table)):
        return []
    note = (
        f"{name!r} looks like an identifier, and its values repeat. ε protects one row here, so "
        f"someone with k rows is protected only at k times ε. {remedy}"
    )
    return [PublicNote(note.strip())]


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
