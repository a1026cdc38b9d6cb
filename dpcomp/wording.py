"""Turns of phrase that messages and labels share."""


class PublicNote(str):
    """A note that quotes nothing from a file but the names and bounds that its results show.

    Any other note is for the file's owner alone.
    """


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def shortened(name: str, most: int, kept_end: int = 0) -> str:
    """The end often tells two names apart, so some of it may be kept."""
    if len(name) <= most:
        return name
    return f"{name[: most - kept_end - 1]}…{name[len(name) - kept_end :]}"
