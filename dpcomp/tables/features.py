"""Reading a table's columns for learning, and telling which of them make poor features."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from dpcomp.privacy.noise import Flags, Floats
from dpcomp.tables.categories import Categories
from dpcomp.tables.cells import fold
from dpcomp.tables.columns import ColumnSummary
from dpcomp.tables.table import Table
from dpcomp.tables.taxonomy import MAX_CATEGORIES

Column = Floats | Categories | None
"""None stands for too many categories."""

SPLIT_PARTS = {"train": False, "training": False, "test": True, "testing": True}
# Beyond this share, cells that are no numbers are answers, such as "5 or more", and not slips.
_MOST_UNPARSED = 0.05
_MOSTLY_DISTINCT = 0.8
_LEAST_ROWS_TO_TELL = 20
_IDENTIFIER = re.compile(
    r"(?i:(?:^|[\W_])(?:id|no|nr|num|number|code|key|index|idx|row|zip|phone)\W*$|^id[\W_]|^#$)"
    r"|[a-z]I[dD]$|(?i:(?:user|customer|patient|record|row)id$)"
)


def read_columns(
    table: Table, summaries: Sequence[ColumnSummary], as_categories: Mapping[str, Collection[str]]
) -> tuple[dict[str, Column], list[str]]:
    """Each column as numbers or as categories, and the notes on reading them.

    `as_categories` names the columns that must be categories, each with those known beforehand.
    """
    numeric = [
        each.name
        for each in summaries
        if each.type == "number"
        and each.name not in as_categories
        and each.unparsed <= _MOST_UNPARSED * each.count
    ]
    others = [each for each in summaries if each.name not in numeric]
    columns: dict[str, Column] = {}
    notes: list[str] = []
    if numeric:
        numbers = table.numbers(numeric)
        notes += numbers.notes
        columns |= zip(numeric, numbers.values.T, strict=True)
    if others:
        known = {each.name: as_categories.get(each.name, ()) for each in others}
        found = table.categories(known, MAX_CATEGORIES)
        for summary, categories in zip(others, found, strict=True):
            columns[summary.name] = categories
            notes += categories.notes if categories else ()
            if categories and summary.type == "number" and summary.name not in as_categories:
                notes.append(
                    f"Column {summary.name!r} is read as categories, because it holds texts such "
                    f"as {summary.examples[0]!r} beside its numbers."
                )
    return columns, notes


def filled(column: Floats | Categories) -> Flags:
    return column.codes >= 0 if isinstance(column, Categories) else ~np.isnan(column)


def why_poor(summary: ColumnSummary, column: Column) -> str | None:
    """Why a column that the user did not ask for by name is no feature."""
    if summary.type == "date":
        return "it holds dates"
    if column is None:
        return f"it has over {MAX_CATEGORIES:,} different texts"
    if filled(column).mean() < 0.5:
        return "most of its cells have no value"
    if isinstance(column, Categories):
        if {SPLIT_PARTS.get(fold(name)) for name in column.names} == {False, True}:
            return "it marks training and test rows"
        rows = filled(column).sum()
        is_identifier = rows >= _LEAST_ROWS_TO_TELL and len(column.names) >= _MOSTLY_DISTINCT * rows
    else:
        is_identifier = _numbers_identify(summary.name, column[filled(column)])
    return "it looks like an identifier" if is_identifier else None


def _numbers_identify(name: str, values: Floats) -> bool:
    if (values % 1).any():
        return False
    distinct = len(np.unique(values))
    if _IDENTIFIER.search(name):
        return distinct >= _MOSTLY_DISTINCT * len(values)
    is_counter = distinct == np.ptp(values) + 1 or (np.diff(values) > 0).all()
    return bool(_LEAST_ROWS_TO_TELL <= len(values) == distinct and is_counter)
