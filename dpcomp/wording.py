"""Turns of phrase that messages and labels share."""

from collections.abc import Sequence


class PublicNote(str):
    """A note that quotes nothing from a file but the names and bounds that its results show.

    Any other note is for the file's owner alone.
    """


def counted(number: float, noun: str) -> str:
    plural = "people" if noun == "person" else f"{noun}s"
    return f"{number:,.0f} {noun if number == 1 else plural}"


def shortened(name: str, most: int, kept_end: int = 0) -> str:
    """The end often tells two names apart, so some of it may be kept."""
    if len(name) <= most:
        return name
    return f"{name[: most - kept_end - 1]}…{name[len(name) - kept_end :]}"


_MOST_LISTED = 40


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(repr, names[:_MOST_LISTED])) + more
