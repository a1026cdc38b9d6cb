"""What the commands that run trials share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click
from tqdm import tqdm

from dpcomp.bench.local import run_plan
from dpcomp.bench.options import Option, Options
from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row, has_failed
from dpcomp.errors import NoResultError
from dpcomp.spelling import flag

_SHAPES: dict[type, str] = {int: "N", float: "X", bool: "true|false"}

jobs_option = click.option(
    "--jobs", metavar="N", help="Processes. Default: one, or every core for a long run."
)


def flags_of(options: type[Options]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return flags_for(options.declared().values())


def flags_for(declared: Iterable[Option]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A flag for each option. The command gets its text, or None."""

    def add_flags(command: Callable[..., Any]) -> Callable[..., Any]:
        for each in reversed(list(declared)):
            shape = each.shape or _SHAPES.get(each.item_type, "NAME") + ",..." * each.is_list
            command = click.option(
                flag(each.name),
                # With False, click would take a value such as -6:5 for the next flag.
                is_flag=each.is_flag or None,
                default=None,
                metavar=shape,
                help=each.described,
            )(command)
        return command

    return add_flags


def run_with_bar(plan: Plan, processes: int | None) -> list[Row]:
    # Before the bar, which would write over the notes on compiling.
    plan.warm_up()
    with tqdm(
        total=None if plan.settles else plan.total_trials, unit=" trials", leave=False, disable=None
    ) as bar:
        return run_plan(plan, processes, bar.update)


def require_a_result(rows: Sequence[Row]) -> None:
    """Call it last, so that the rows and their reasons are printed first."""
    if all(map(has_failed, rows)):
        raise NoResultError("Every algorithm failed. Each row gives the reason.")
