"""Running the papers' experiments again."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

import click

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row, has_failed
from dpcomp.cli.output import format_option, print_json, print_notes, print_rows, print_table
from dpcomp.cli.running import jobs_option, run_with_bar
from dpcomp.errors import InputError, NoResultError
from dpcomp.export import share_text
from dpcomp.planning.common_options import SEED, parse_jobs, parse_seed, parse_trials
from dpcomp.planning.studies import Report, Request
from dpcomp.spelling import as_items
from dpcomp.tasks.ranges.dpbench.command import reproduce_grid


@click.command()
@click.argument("study", type=click.Choice(["dpbench", "ensembles", "kde"], case_sensitive=False))
@click.option(
    "--from",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="What may not be shipped: DPBench's histograms, adult-taxonomy.json, or pima.csv and "
    "svmguide1.csv.",
)
@click.option("--only", metavar="A,B,...", default="", help="Some of the datasets, as in ecoli,p1.")
@click.option(
    "--grid", type=click.Choice(["1d", "2d"], case_sensitive=False), help="Of dpbench. Default: 1d."
)
@click.option("--originals", is_flag=True, help="Add the -dpbench forms, which are not private.")
@click.option("--trials", metavar="N", help="Default: each case's own, which the targets assume.")
@click.option("--seed", metavar="N", default=str(SEED), show_default=True)
@jobs_option
@format_option
def reproduce(
    study: str,
    folder: Path | None,
    only: str,
    grid: str | None,
    originals: bool,
    trials: str | None,
    seed: str,
    jobs: str | None,
    output_format: str,
) -> None:
    """Run the experiments of a study again. The exit status is 1 if a target is missed.

    dpbench goes through the site's queue, so it resumes where it stopped, and workers elsewhere
    help. With --jobs 0 they do all of it.
    """
    processes = 0 if study == "dpbench" and jobs == "0" else parse_jobs(jobs)
    run = functools.partial(_run_whole, processes=processes or -1)
    count = None if trials is None else parse_trials(trials)
    request = Request(run, as_items(only.lower()), count, parse_seed(seed), folder)
    if study == "dpbench":
        report = reproduce_grid(request, grid or "1d", processes, originals=originals)
    elif grid or originals:
        raise InputError("Only dpbench takes --grid and --originals.")
    else:
        from dpcomp.tasks.ensembles import study as ensembles  # Slow to load.
        from dpcomp.tasks.resampling import study as kde

        report = (ensembles if study == "ensembles" else kde).reproduce(request)
    _print(report, output_format)
    print_notes(report.notes)
    if not any(rows for name, rows in report.tables.items() if name != "cases"):
        raise NoResultError("No algorithm gave a result in every case.")
    if missed := sum(not target["holds"] for target in report.targets):
        raise click.ClickException(f"{missed} of {len(report.targets)} targets are missed.")


def _run_whole(plan: Plan, processes: int) -> list[Row]:
    """A study's tables need every figure."""
    rows = run_with_bar(plan, processes)
    if failed := next(filter(has_failed, rows), None):
        raise NoResultError(f"{failed['algorithm']} gave no result: {failed['unranked']}.")
    return rows


def _print(report: Report, output_format: str) -> None:
    tables = report.tables | ({"targets": report.targets} if report.targets else {})
    if output_format == "json":
        print_json(dataclasses.asdict(report))
    elif output_format == "csv":
        rows = [{"table": name, **row} for name, table in tables.items() for row in table]
        blank = dict.fromkeys(key for row in rows for key in row)
        print_rows([blank | row for row in rows], output_format)
    else:
        tables.pop("cases", None)  # Hundreds of rows.
        for name, rows in tables.items():
            click.echo(f"\n{name.capitalize()}")
            sides = "".join("<" if isinstance(value, str) else ">" for value in rows[0].values())
            header = [key.replace("_", " ") for key in rows[0]]
            print_table(header, ([*map(_cell, row.values())] for row in rows), sides)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "NO"
    return share_text(value) if isinstance(value, float) else str(value)
