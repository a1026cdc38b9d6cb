"""What a user says about a file, in place of what the reader would work out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dpcomp.errors import InputError

NO_HEADER = 0
# Stands in for the separator of a single column, so that no line is split.
NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Reading:
    """None leaves a choice to the reader. Lines count from 1."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None
    first_data_line: int | None = None
    last_data_line: int | None = None
    decimal: str | None = None
    dates: str | None = None
    missing: tuple[str, ...] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    totals: str | tuple[int, ...] | None = None

    def gives(self, *names: str) -> bool:
        return any(getattr(self, name) != getattr(AUTOMATIC, name) for name in names)

    def refuse(self, kind: str, *names: str) -> None:
        """A choice that was passed over would leave the user believing that it held."""
        for name in names:
            if self.gives(name):
                words = name.replace("_", " ")
                raise InputError(f"The choice of {words} does not apply to {kind}.", name)


AUTOMATIC = Reading()
OF_TEXT = ("encoding", "separator")
OF_LINES = ("header_line", "first_data_line", "last_data_line", "totals")
OF_LAYOUT = ("sheet", *OF_TEXT, *OF_LINES)
