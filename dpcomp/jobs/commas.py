"""A comma between digits separates a list, but may be meant as a thousands or a decimal mark."""

import re
from collections.abc import Iterator, Sequence

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
# Nobody ends a decimal with 0, so 1,10 is a list.
_DECIMAL = re.compile(r"\d+,\d*[1-9]")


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
