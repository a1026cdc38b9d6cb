"""Numbers and lists as people type them, and as they are written back.

A comma between digits separates a list, but may be meant as a thousands or a decimal mark.
"""

import math
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from dpcomp.errors import InputError

Value = TypeVar("Value")

MAX_LISTED = 64

_DIGITS = re.compile(r"\d{1,20}|\d{1,3}([, _]\d{3}){1,6}")
_POWER_OF_TEN = re.compile(r"\d{1,3}(\.\d{1,9})?e\+?\d{1,2}", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
# Nobody ends a decimal with 0, so 1,10 is a list.
_DECIMAL = re.compile(r"\d+,\d*[1-9]")


class AmbiguousList(tuple[Any, ...]):
    """Values whose text also reads as fewer numbers, as 2,100 does."""

    part: str = ""
    remedy: str = ""


def as_items(given: Any) -> list[Any]:
    if isinstance(given, str):
        return [item.strip() for item in given.split(",") if item.strip()]
    try:
        return list(given)
    except TypeError:
        return [given]


def as_number(given: Any) -> float:
    """NaN where `given` is no number."""
    try:
        return float(given.replace("−", "-") if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def without_marks(given: Any) -> float:
    """A whole number that may be typed as 10,000 or 1e4. NaN where `given` is none."""
    if _DIGITS.fullmatch((text := str(given).strip()).removeprefix("-")):
        return int(re.sub(r"[^\d-]", "", text))
    # A typed 1.000 may mean one or a thousand, so a point is taken only beside an exponent.
    return float(text) if _POWER_OF_TEN.fullmatch(text) or isinstance(given, float) else math.nan


def as_whole(given: Any, subject: str, low: int, high: int) -> int:
    if not low <= (value := without_marks(given)) <= high or value != int(value):
        typed = str(given).strip()
        raise InputError(
            f"{subject} must be a whole number from {low:,} to {high:,}, not “{typed}”."
        )
    return int(value)


def as_bounded(given: Any, subject: str, low: float, high: float) -> float:
    if not low <= (value := as_number(given)) <= high:
        raise InputError(f"{subject} must be a number from {low:g} to {high:g}, not “{given}”.")
    return value


def several(parse: Callable[[Any], Value]) -> Callable[[Any], tuple[Value, ...]]:
    def parse_all(given: Any) -> tuple[Value, ...]:
        if not 1 <= len(items := as_items(given)) <= MAX_LISTED:
            raise InputError(f"Give from 1 to {MAX_LISTED} values, not {len(items):,}.")
        return tuple(dict.fromkeys(map(parse, items)))

    return parse_all


def minding_commas(
    parse: Callable[[Any], tuple[Value, ...]], *, whole: bool
) -> Callable[[Any], tuple[Value, ...]]:
    """Wrap the parser of a list of numbers, so that it never settles an ambiguity in silence."""
    mark = "thousands mark" if whole else "decimal comma"

    def accepts(text: str) -> bool:
        try:
            return bool(parse(text))
        except InputError:
            return False

    def parse_list(given: Any) -> tuple[Value, ...]:
        readings = joined_readings(given, whole=whole) if isinstance(given, str) else ()
        part, joined = next((each for each in readings if accepts(each[1])), ("", ""))
        if not part:
            return parse(given)
        remedy = f"For one number, write {joined}, with no {mark}."
        if not accepts(part):
            raise InputError(f"A comma separates values, also in “{part}”. {remedy}")
        spaced = ", ".join(item.lstrip("0") or "0" for item in part.split(","))
        remedy += f" For a list, write “{spaced}”, with a space."
        values = AmbiguousList(parse(given))
        values.part, values.remedy = part, remedy
        return values

    return parse_list


def joined_readings(text: str, *, whole: bool) -> Iterator[tuple[str, str]]:
    """Each part of a list that also reads as one number, with that number written plainly."""
    for part in re.split(r",?\s+|;", text.strip()):
        if whole and _THOUSANDS.fullmatch(part) and not _is_rising_list(part):
            yield part, part.replace(",", "")
        elif not whole and _DECIMAL.fullmatch(part) and "." not in text:
            yield part, part.replace(",", ".")


def _is_rising_list(part: str) -> bool:
    """As 100,200,300 is."""
    groups = part.split(",")
    is_padded = any(group.startswith("0") for group in groups)
    return len(groups) > 2 and not is_padded and groups == sorted(groups, key=int)


def list_text(items: Sequence[str], *, whole: bool) -> str:
    """With a space after each comma where it could otherwise be read as one number."""
    text = ",".join(items)
    return ", ".join(items) if any(joined_readings(text, whole=whole)) else text


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def option_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        whole = not any(isinstance(each, float) for each in value)
        return list_text([*map(option_text, value)], whole=whole)
    return number_text(value) if isinstance(value, float) else str(value)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def command_line(command: str, source: str, options: Mapping[str, Any]) -> str:
    words = ["dpcomp", command, f"./{source}" if source.startswith("-") else source]
    for name, value in sorted(options.items()):
        if value:
            words += [flag(name)] if value is True else [flag(name), option_text(value)]
    return shlex.join(words)
