"""The options that override how a file is read, as they are typed."""

import codecs
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dpcomp.errors import InputError, blame
from dpcomp.spelling import MAX_LISTED, as_items, as_whole
from dpcomp.tables.limits import MAX_LINES
from dpcomp.tables.reading import NO_HEADER, NO_SEPARATOR, Reading

Overrides = Mapping[str, Any]

SEPARATOR_NAMES = {
    **{"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"},
    "none": NO_SEPARATOR,
}
DECIMALS = {"point": "1,234.5", "comma": "1.234,5"}
DATE_ORDERS = {"day-first": "31/01/24", "month-first": "01/31/24", "year-first": "24/01/31"}
_TYPES = ("number", "date", "text")
# Python's own transformations, which no program saves a table in.
_NO_ENCODINGS = ("unicode-escape", "raw-unicode-escape", "idna", "punycode", "utf-7", "undefined")
# All lines above the table are held while its start is looked for.
_LATEST_START = 10_000
_LONGEST = 2_000


def _encoding(given: Any) -> str:
    try:
        "a".encode(name := codecs.lookup(str(given).strip()).name)
    except (LookupError, ValueError):
        name = _NO_ENCODINGS[0]
    if name in _NO_ENCODINGS:
        raise InputError(f"There is no encoding “{given}”. Try utf-8, cp1250 or shift_jis.")
    return name


def _separator(given: Any) -> str:
    text = str(given).replace("\\t", "\t")
    if mark := SEPARATOR_NAMES.get(text.strip().lower().removesuffix("s")):
        return mark
    if not re.fullmatch(r'[\t -~](?<![\w".+-])', text):
        raise InputError(f"The separator is one sign, or {', '.join(SEPARATOR_NAMES)}.")
    return text


def _header_line(given: Any) -> int:
    if str(given).strip().lower() == "none":
        return NO_HEADER
    return as_whole(given, "The header line, or 0 for none,", 0, _LATEST_START)


def _one_of(words: Mapping[str, str], **others: str) -> Callable[[Any], str]:
    def parse(given: Any) -> str:
        text = re.sub(r"[ _]", "-", str(given).strip().lower())
        if (word := others.get(text, text)) not in words:
            raise InputError(f"“{given}” is no choice here. Choose from {', '.join(words)}.")
        return word

    return parse


def _missing(given: Any) -> tuple[str, ...]:
    if isinstance(given, str) and (pair := re.search(r"-?\d+,\d+", given)):
        raise InputError(
            f"“{pair[0]}” may be one marker or two. Write decimals with a point, and put a space "
            "after the comma between markers."
        )
    markers = as_items(given.replace(";", ",") if isinstance(given, str) else given)
    if len(markers) > MAX_LISTED:
        raise InputError(f"Give up to {MAX_LISTED} markers of missing values.")
    return tuple(map(str, markers))


def _totals(given: Any) -> str | tuple[int, ...]:
    if (word := str(given).strip().lower()) in ("keep", "drop"):
        return word
    lines = [given] if isinstance(given, int) else as_items(given)
    return tuple(as_whole(n, "Give keep, drop or lines. A line", 1, MAX_LINES) for n in lines)


def _types(given: Any) -> dict[str, str]:
    if isinstance(given, Mapping):
        pairs = [(str(name), str(kind)) for name, kind in given.items()]
    else:
        # A name may hold commas, so each entry ends with its type.
        pairs = re.findall(r"\s*(.+?)\s*(?:=\s*(\w*)\s*(?:,|$)|$)", str(given))
    for name, kind in pairs:
        if kind.lower() not in _TYPES:
            raise InputError(f"Give the type of “{name}” as {name}=number, =date or =text.")
    return {name: kind.lower() for name, kind in pairs}


@dataclass(frozen=True)
class Override:
    parse: Callable[[Any], Any]
    shape: str
    meaning: str


OVERRIDES = {
    "sheet": Override(lambda given: str(given).strip(), "NAME|N", "Of a workbook."),
    "encoding": Override(_encoding, "NAME", "Such as utf-8, cp1250 or shift_jis."),
    "separator": Override(_separator, "SIGN", f"One sign, or {', '.join(SEPARATOR_NAMES)}."),
    "header_line": Override(_header_line, "N|none", "The line with the columns' names, or none."),
    "first_data_line": Override(
        lambda given: as_whole(given, "The first data line", 1, _LATEST_START),
        "N",
        "Lines above it are no records.",
    ),
    "last_data_line": Override(
        lambda given: as_whole(given, "The last data line", 1, MAX_LINES),
        "N",
        "Every row up to it is a record, unless totals says otherwise.",
    ),
    "decimal": Override(
        _one_of(DECIMALS, **{".": "point", ",": "comma"}), "point|comma", "The decimal mark."
    ),
    "dates": Override(
        _one_of(DATE_ORDERS, dmy="day-first", mdy="month-first", ymd="year-first"),
        "ORDER",
        f"{', '.join(DATE_ORDERS)}.",
    ),
    "missing": Override(_missing, "A,B,...", "More markers of a missing value, as in -999."),
    "types": Override(_types, "A=TYPE,...", "number, date or text, as in zip=text."),
    "totals": Override(
        _totals,
        "keep|drop|N,...",
        "keep counts totals as records. drop, or a list of lines, leaves out more rows.",
    ),
}


def given_overrides(options: Overrides) -> dict[str, Any]:
    """Those of these options that are about reading, and not left blank."""
    return {name: options[name] for name in OVERRIDES if options.get(name) not in (None, "")}


def parse_reading(overrides: Overrides | None) -> Reading:
    if not isinstance(overrides := overrides or {}, Mapping):
        raise InputError("Give the reading as a dict, as in {'decimal': 'comma'}.", "reading")
    if unknown := [name for name in overrides if name not in OVERRIDES]:
        raise InputError(f"A reading has no “{unknown[0]}”. It takes {', '.join(OVERRIDES)}.")
    parsed = {}
    for name, given in given_overrides(overrides).items():
        with blame(name):
            if len(str(given)) > _LONGEST or "\0" in str(given):
                raise InputError(f"Give up to {_LONGEST:,} printable characters.")
            parsed[name] = OVERRIDES[name].parse(given)
    return Reading(**parsed)
