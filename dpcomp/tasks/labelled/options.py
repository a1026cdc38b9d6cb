"""The options of both tasks on labelled tables."""

import functools
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.bench.options import column, option
from dpcomp.errors import InputError
from dpcomp.planning.common_options import TrialOptions, parse_columns
from dpcomp.spelling import several

COLUMN_ROLES = ("target", "split", "site_column")
COLUMN_LISTS = ("ignore", "features")
NO_TAXONOMY = "none"
"""In place of a taxonomy, it sets aside the one that an example brings."""


class LabelledOptions(TrialOptions):
    target: str | None = column(
        "What a classifier should predict. An example has its own.",
        label="Class column",
        is_essential=True,
    )
    ignore: str | tuple[str, ...] = option(
        (),
        "Columns that are no features.",
        label="Leave out",
        shape="A,B,...",
        control="columns",
        parse=parse_columns,
        is_essential=True,
    )
    features: str | tuple[str, ...] = option(
        (),
        "Learn from these columns alone, even if they look poor.",
        label="Only these features",
        shape="A,B,...",
        unset="all that suit",
        parse=parse_columns,
    )
    split: str | None = column(
        "It marks each row as train or test.", label="Split column", unset="none"
    )


def algorithms_option(default: tuple[str, ...], noun: str, family: str, **facts: Any) -> Any:
    """Installed algorithms, or on the user's own machine the paths of programs."""

    def parse(given: Any) -> str:
        if registry.is_program((text := str(given).strip()).partition(":")[0].strip()):
            return text
        if text.lower() not in (known := registry.installed(family)):
            raise InputError(f"There is no {noun} “{given}”. Choose from {', '.join(known)}.")
        return text.lower()

    help_text = f"The {noun}s to compare. Off the site, also the path of a program."
    among = functools.partial(registry.installed, family)
    return option(default, help_text, among=among, parse=several(parse), **facts)
