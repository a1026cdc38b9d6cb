"""What the commands that run trials share."""

from collections.abc import Callable, Sequence
from typing import Any

import click
from tqdm import tqdm

from dpcomp.bench.local import run_plan
from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row, has_failed
from dpcomp.errors import NoResultError
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, epsilons_text

epsilons_option = click.option(
    "--epsilons",
    metavar="E,F,...",
    default=epsilons_text(EPSILONS),
    show_default=True,
    help="Smaller is more private.",
)
jobs_option = click.option(
    "--jobs", metavar="N", help="Processes. Default: one, or every core for a long run."
)


_RANGE_OPTIONS = (
    click.option("--columns", metavar="A[,B]", help="One or two columns of a table."),
    click.option("--weight", metavar="COLUMN", help="How many records each row stands for."),
    click.option("--bounds", metavar="LO:HI[,LO:HI]", help="Default: read from the data."),
    click.option(
        "--domain", metavar="512|64x64", help="Cells. An array keeps its shape by default."
    ),
    click.option(
        "--scale", metavar="N", help="Resample to N records. Default: the counts as they are."
    ),
    click.option(
        "--workload",
        metavar="NAME|FILE",
        help="prefix (the default in 1D), random (in 2D), identity, all-ranges, or a file.",
    ),
    click.option(
        "--algorithms",
        metavar="A,B,...",
        help="Names, with parameters as in dawa:rho=0.5, or sweeps as in mwem:rounds=5+10+20, or "
        "programs as in ./mine.py. Default: every private one that applies.",
    ),
)


def range_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_RANGE_OPTIONS):
        command = option(command)
    return command


def trial_options(command: Callable[..., Any]) -> Callable[..., Any]:
    trials = click.option("--trials", metavar="N", default=str(TRIALS), show_default=True)
    seed = click.option("--seed", metavar="N", default=str(SEED), show_default=True)
    return trials(seed(jobs_option(command)))


def run_with_bar(plan: Plan, processes: int | None) -> list[Row]:
    # Before the bar, which would write over the notes on compiling.
    plan.warm_up()
    with tqdm(total=plan.total_trials, unit=" trials", leave=False, disable=None) as bar:
        return run_plan(plan, processes, bar.update)


def require_a_result(rows: Sequence[Row]) -> None:
    """Call it last, so that the rows and their reasons are printed first."""
    if all(map(has_failed, rows)):
        raise NoResultError("Every algorithm failed. Each row gives the reason.")
