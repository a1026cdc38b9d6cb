"""A run's results as a table, as data, or as a report."""

import itertools
import operator
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row, best_first
from dpcomp.cli.output import print_notes, print_rows, print_table
from dpcomp.errors import InputError
from dpcomp.export import figure_text, remarks_on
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
    plan = planned.plan
    score = plan.problem.task.score_words
    varied = [name for name in plan.conditions[0] if len({row[name] for row in rows}) > 1]
    header = ["epsilon", *varied, "algorithm", score.heading, "±95%", "95th pct", "trials", ""]
    print_table(header, _ranking(plan, rows, varied), ">" * (1 + len(varied)) + "<>>>><")
    if score.meaning:
        print_notes(["", score.meaning])


def _ranking(plan: Plan, rows: Sequence[Row], varied: Sequence[str]) -> Iterator[list[str]]:
    task = plan.problem.task
    figures = [f"{task.ranked_by}_{figure}" for figure in ("mean", "margin", "p95")]
    place = operator.itemgetter("epsilon", *varied)
    for _, group in itertools.groupby(best_first(task, rows, varied), key=place):
        yield []
        for row in group:
            yield [
                f"{row['epsilon']:g}" if row["epsilon"] else "–",
                *(str(row[name]) for name in varied),
                row["algorithm"],
                *(figure_text(row[key]) for key in figures),
                f"{row['trials']:,}",
                remarks_on(row),
            ]
