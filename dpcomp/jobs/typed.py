"""Reading options as they are typed, or as Python values."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, Self, TypeVar

from dpcomp.errors import InputError, blame
from dpcomp.jobs.commas import joined_readings
from dpcomp.wording import PublicNote

Parsers = Mapping[str, Callable[[Any], Any]]
Value = TypeVar("Value")

MAX_LISTED = 64

_DIGITS = re.compile(r"\d{1,20}|\d{1,3}([, _]\d{3}){1,6}")
_POWER_OF_TEN = re.compile(r"\d{1,3}(\.\d{1,9})?e\+?\d{1,2}", re.IGNORECASE)


class AmbiguousList(tuple[Any, ...]):
    """Values whose text also reads as fewer numbers, as 2,100 does."""

    part: str = ""
    remedy: str = ""


class TypedOptions(ABC):
    @classmethod
    @abstractmethod
    def parsers(cls) -> Parsers: ...

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """An option that is None or blank takes its default."""
        parsed = {}
        for name, value in given.items():
            if value is not None and not (isinstance(value, str) and not value.strip()):
                with blame(name):
                    parsed[name] = cls.parsers()[name](value)
        return cls(**parsed)

    @classmethod
    def parse_strictly(cls, **given: Any) -> Self:
        """For a form, whose user can be asked about a thousands mark.

        Any other ambiguous list gets `notes`. In a field of decimals, 1,5 is nearly always a list.
        """
        options = cls.parse(**given)
        for name, value in vars(options).items():
            if isinstance(value, AmbiguousList) and isinstance(value[0], int):
                raise InputError(f"“{value.part}” can be read in two ways. {value.remedy}", name)
        return options

    @property
    def notes(self) -> list[str]:
        return [
            PublicNote(f"“{value.part}” in {name} is read as a list. {value.remedy}")
            for name, value in vars(self).items()
            if isinstance(value, AmbiguousList)
        ]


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


def as_whole(given: Any, subject: str, low: int, high: int) -> int:
    text = str(given).strip()
    value: float = math.nan
    if _DIGITS.fullmatch(text):
        value = int(re.sub(r"\D", "", text))
    # A typed 1.000 may mean one or a thousand, so a point is taken only beside an exponent.
    elif _POWER_OF_TEN.fullmatch(text) or isinstance(given, float):
        value = float(text)
    if not low <= value <= high or value != int(value):
        raise InputError(
            f"{subject} must be a whole number from {low:,} to {high:,}, not “{text}”."
        )
    return int(value)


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
        if accepts(part):
            spaced = ", ".join(item.lstrip("0") or "0" for item in part.split(","))
            remedy += f" For a list, write “{spaced}”, with a space."
        else:
            raise InputError(f"A comma separates values, also in “{part}”. {remedy}")
        values = AmbiguousList(parse(given))
        values.part, values.remedy = part, remedy
        return values

    return parse_list


def wholes(subject: str, low: int, high: int) -> Callable[[Any], tuple[int, ...]]:
    return minding_commas(several(lambda given: as_whole(given, subject, low, high)), whole=True)


def number(subject: str, low: float, high: float) -> Callable[[Any], float]:
    def parse(given: Any) -> float:
        if not low <= as_number(given) <= high:
            raise InputError(f"{subject} must be a number from {low:g} to {high:g}, not “{given}”.")
        return as_number(given)

    return parse


def numbers(subject: str, low: float, high: float) -> Callable[[Any], tuple[float, ...]]:
    return minding_commas(several(number(subject, low, high)), whole=False)


def choices(noun: str, among: Callable[[], Collection[str]]) -> Callable[[Any], tuple[str, ...]]:
    """`among` is called late, because listing the installed algorithms loads them."""

    def parse(given: Any) -> str:
        if (name := str(given).strip().lower()) not in among():
            raise InputError(f"There is no {noun} “{given}”. Choose from {', '.join(among())}.")
        return name

    return several(parse)
