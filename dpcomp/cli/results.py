"""A run's results as a table, as data, or as a report."""

import itertools
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from dpcomp.bench.results import Row, best_first
from dpcomp.cli.output import print_notes, print_rows, print_table
from dpcomp.errors import InputError
from dpcomp.export import remarks_on, score_texts
from dpcomp.planning.runs import PlannedRun


def _check_report(
    context: click.Context, option: click.Parameter, path: Path | None
) -> Path | None:
    """Before any trial, and so that a slip cannot write over the data."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. End its name with .html, not “{path}”.")
    if path and not os.access(path.parent, os.W_OK):
        raise InputError(
            f"Cannot write to the folder {path.parent}. Choose another for the report."
        )
    return path


report_option = click.option(
    "--report",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_report,
    help="Also write the interactive frontier as one offline file.",
)


def write_report(path: Path | None, title: str, run: PlannedRun, rows: Sequence[Row]) -> None:
    if path:
        from dpcomp.dashboard.report import report_page  # Most runs need no figure.

        path.write_text(report_page(title, run.plan, [run.headline, *run.notes], rows), "utf-8")
        print_notes([f"Wrote {path}. It describes the data, and is not itself private."])


def print_results(planned: PlannedRun, rows: Sequence[Row], output_format: str) -> None:
    if output_format != "table":
        print_rows(rows, output_format)
        return
    plan, task = planned.plan, planned.plan.problem.task
    score = task.score_words
    varied = [name for name in plan.conditions[0] if len({row[name] for row in rows}) > 1]
    header = ["epsilon", *varied, "algorithm", score.heading, "±95%", "95th pct", "trials", ""]

    def cells(row: Row) -> list[str]:
        epsilon, *figures = score_texts(row, task.ranked_by)
        conditions = (str(row[name]) for name in varied)
        return [epsilon, *conditions, row["algorithm"], *figures, remarks_on(row)]

    lines = grouped_lines(best_first(task, rows, varied), ["epsilon", *varied], cells)
    print_table(header, lines, ">" * (1 + len(varied)) + "<>>>><")
    if score.meaning:
        print_notes(["", score.meaning])


def grouped_lines(
    rows: Sequence[Row], by: Sequence[str], cells: Callable[[Row], list[str]]
) -> Iterator[list[str]]:
    """With a blank line before each run of rows that agree in `by`."""
    for _, group in itertools.groupby(rows, key=operator.itemgetter(*by)):
        yield []
        yield from map(cells, group)
