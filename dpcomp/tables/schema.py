"""A table's public description: the categories or the bins of each column."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.errors import InputError, refusing
from dpcomp.spelling import as_number, number_text
from dpcomp.tables.cells import fold
from dpcomp.tables.histogram import MAX_CELLS, Axis
from dpcomp.tables.names import find_column
from dpcomp.wording import listed

MAX_SCHEMA_BYTES = 2**20
REVIEWED = "_reviewed"
"""A draft has this key, as false, until its owner has checked it."""
NO_VALUE = "(no value)"
"""The category that a schema lists as null."""
MISSING = "missing"
OTHER = "other"
"""If it is listed, it takes the values that are not."""

_FORMS = (
    'a whole number of codes, a list of categories, {"bounds": [0, 100], "bins": 20} or '
    '{"edges": [0, 18, 65, 120]}'
)


@dataclass(frozen=True)
class Schema:
    entries: Mapping[str, Any]
    """By column, as JSON."""
    is_draft: bool = False

    def axis(self, column: str) -> Axis:
        return _axis(column, self._entry(column))

    def _entry(self, column: str) -> Any:
        return self.entries[self.find(column)]

    def takes_missing(self, column: str) -> bool:
        """Whether the rows with no number or date have a cell of their own, in whole tables."""
        return isinstance(entry := self._entry(column), dict) and entry.get(MISSING) is True

    def find(self, column: str) -> str:
        """Its name as the schema spells it."""
        try:
            return find_column(list(self.entries), column)
        except InputError:
            has = listed(list(self.entries))
            raise InputError(
                f"The schema has no entry for {column!r}, only for {has}. Add one.", "schema"
            ) from None

    def of_columns(self, columns: Sequence[str]) -> "Schema":
        return Schema({name: self._entry(name) for name in columns}, self.is_draft)

    @property
    def text(self) -> str:
        """JSON with a line for each column."""
        entries = {**({REVIEWED: False} if self.is_draft else {}), **self.entries}
        lines = (json.dumps(dict([pair]), ensure_ascii=False)[1:-1] for pair in entries.items())
        return "{\n  " + ",\n  ".join(lines) + "\n}"


def read_schema(text: str) -> Schema:
    if len(text) > MAX_SCHEMA_BYTES:
        raise InputError(f"A schema may have {MAX_SCHEMA_BYTES:,} bytes. This one is larger.")
    try:
        entries = json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"The schema is not JSON: {error}.") from None
    is_draft = False
    if isinstance(entries, dict) and isinstance(entries.get(REVIEWED), bool):
        is_draft = not entries.pop(REVIEWED)
    if not entries or not isinstance(entries, dict):
        raise InputError(f"A schema is a JSON object that gives each column {_FORMS}.")
    for column, entry in entries.items():
        _axis(column, entry)
    return Schema(entries, is_draft)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for name, value in pairs:
        if name in seen:
            raise InputError(f"The schema has {name!r} twice. Keep one.")
        seen[name] = value
    return seen


def category_key(text: str) -> str | float:
    """Letter case and spacing do not count, and 1.0 is 1."""
    is_number = math.isfinite(number := as_number(text)) and text.strip()[:2] != "00"
    return number if is_number else fold(text)


def entry_of(axis: Axis) -> Any:
    """Its cells as a schema gives them. Whole numbers in unequal cells get equal ones."""
    if axis.labels:
        return [None if label == NO_VALUE else label for label in axis.labels]
    if axis.cuts:
        return {"edges": [*map(_plain, axis.shown(axis.edges))]}
    if axis.unit:
        return {"bounds": [str(axis.end(axis.lo)), str(axis.end(axis.hi))], "bins": axis.cells}
    if (axis.lo, axis.step, axis.hi + 1) == (0, 1, axis.cells):
        return axis.cells
    return {"bounds": [_plain(axis.lo), _plain(axis.hi + axis.step)], "bins": axis.cells}


def _plain(end: float | str) -> float | str:
    return end if isinstance(end, str) or end % 1 else int(end)


def _axis(column: str, entry: Any) -> Axis:
    """It never depends on the data, so it is safe to publish."""
    if isinstance(entry, dict) and isinstance(entry.get(MISSING), bool):
        entry = {key: value for key, value in entry.items() if key != MISSING}
    match entry:
        case int(codes) if not isinstance(codes, bool):
            return Axis(column, 0, codes - 1, _cells(column, codes), 1)
        case list(categories) if not any(isinstance(x, list | dict) for x in categories):
            return _of_categories(column, categories)
        case {"bounds": [first, last], "bins": int(bins), **rest} if not rest:
            (lo, hi), unit = _ends(column, [first, last], whole_last=True)
            cells = _cells(column, bins)
            if unit:
                return Axis(column, lo, hi, min(cells, int(hi - lo) + 1), 1, unit)
            return Axis(column, lo, hi, cells)
        case {"edges": list(given), **rest} if not rest:
            cells = _cells(column, len(given) - 1)
            (lo, *cuts, hi), unit = _ends(column, given, whole_last=False)
            return Axis(column, lo, hi - bool(unit), cells, int(bool(unit)), unit, cuts=cuts)
    raise InputError(f"In the schema, {column!r} must be {_FORMS}.")


def _cells(column: str, count: int) -> int:
    if not 1 <= count <= MAX_CELLS:
        raise InputError(
            f"In the schema, {column!r} must have from 1 to {MAX_CELLS:,} cells, not {count:,}."
        )
    return count


def _of_categories(column: str, categories: list[Any]) -> Axis:
    labels: dict[str | float, str] = {}
    for each in categories:
        label = (
            NO_VALUE if each is None else number_text(each) if type(each) is float else str(each)
        )
        if (key := category_key(label)) in labels:
            raise InputError(f"In the schema, {column!r} lists {label!r} twice. Keep one.")
        labels[key] = label
    cells = _cells(column, len(labels))
    return Axis(column, 0, cells - 1, cells, 1, labels=tuple(labels.values()))


def _ends(column: str, given: list[Any], *, whole_last: bool) -> tuple[list[float], str]:
    """With the unit of dates. An upper bound takes in the whole of its year, month or day."""
    wrong = (
        f"In the schema, the ends of {column!r} must be rising numbers, or dates such as "
        '"2024-06-30".'
    )
    with refusing(wrong, ValueError, OverflowError):
        if all(type(each) in (int, float) for each in given):
            ends, unit = [*map(float, given)], ""
        elif all(isinstance(each, str) and each[4:5] == "-" for each in given):
            moments = [*map(np.datetime64, given)]
            finest = np.datetime_data(np.array(moments).dtype)[0]
            unit = finest if finest in ("M", "D") else "s"
            moments[-1] += int(whole_last)
            ends = np.array(moments, f"datetime64[{unit}]").astype(np.int64).tolist()
        else:
            raise ValueError
    if not all(a < b for a, b in itertools.pairwise(ends)) or math.isinf(ends[-1] - ends[0]):
        raise InputError(wrong)
    return [*ends[:-1], ends[-1] - (whole_last and bool(unit))], unit
