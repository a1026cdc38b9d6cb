"""The names of columns."""

from collections import Counter
from collections.abc import Iterable, Sequence

_MOST_LISTED = 40


def distinct_names(cells: Iterable[str]) -> tuple[str, ...]:
    """Column names in which blanks are numbered and repeats get a suffix."""
    given = [" ".join(cell.replace("\0", " ").split()) for cell in cells]
    reserved = set(given)
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(given, start=1):
        name = stem = cell or f"column{position}"
        while name in names or (name != cell and name in reserved):
            copies[stem] += 1
            name = f"{stem}_{copies[stem] + 1}"
        names[name] = None
    return tuple(names)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(repr, names[:_MOST_LISTED])) + more
