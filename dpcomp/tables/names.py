"""The names of columns."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dpcomp.errors import InputError
from dpcomp.tables.cells import fold
from dpcomp.wording import listed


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


def find_column(names: Sequence[str], name: str) -> str:
    """The column called `name`: exactly, or else in any letter case and spacing."""
    if name in names:
        return name
    matches = [known for known in names if fold(known) == fold(name)]
    # Overrides that were stored may name a column with the sign of its comment line.
    matches = matches or [known for known in names if known == name.lstrip("#% ")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{name!r} fits several columns: {listed(matches)}. Type it exactly.")
    raise InputError(f"There is no column {name!r}. The columns are {listed(names)}.")


def split_columns(names: Sequence[str], given: str | Sequence[str]) -> list[str]:
    """The names in a list. In text, a comma separates names unless it is part of one."""
    if not isinstance(given, str):
        return list(given)
    parts, found = given.split(","), []
    known = set(map(fold, names))
    longest = 1 + max(name.count(",") for name in known)
    while parts:
        runs = range(min(longest, len(parts)), 1, -1)
        length = next((n for n in runs if fold(",".join(parts[:n])) in known), 1)
        if (name := ",".join(parts[:length])).strip():
            found.append(name)
        del parts[:length]
    return found


def columns_text(names: Sequence[str], chosen: str | Sequence[str]) -> str:
    """Text that reads back as `chosen`. Two commas keep a and b apart from a column “a,b”."""
    wanted = split_columns(names, chosen)
    text = ",".join(wanted)
    return text if split_columns(names, text) == wanted else ",,".join(wanted)
