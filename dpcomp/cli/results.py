"""A run's results as a table, as data, or as a report."""

import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from dpcomp.bench.plan import Plan
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.results import Row
from dpcomp.cli.output import print_notes, print_rows, print_table
from dpcomp.errors import InputError
from dpcomp.jobs.export import figure_text, remarks_on
from dpcomp.jobs.labelled import LabelledJob
from dpcomp.jobs.ranges import RangeJob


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


def write_report(
    path: Path | None, title: str, job: RangeJob | LabelledJob, rows: Sequence[Row]
) -> None:
    if path:
        from dpcomp.dashboard.report import report_page  # Most runs need no figure.

        path.write_text(report_page(title, job.plan, [job.headline, *job.notes], rows), "utf-8")
        print_notes([f"Wrote {path}. It describes the data, and is not itself private."])


def print_results(plan: Plan, rows: Sequence[Row], output_format: str) -> None:
    if output_format != "table":
        print_rows(rows, output_format)
        return
    is_ranges = isinstance(plan.problem, RangeProblem)
    score = "RMS error" if is_ranges else plan.problem.task.ranked_by
    varied = [name for name in plan.conditions[0] if len({row[name] for row in rows}) > 1]
    header = ["epsilon", *varied, "algorithm", score, "±95%", "95th pct", "trials", ""]
    print_table(header, _ranking(plan, rows, varied), ">" * (1 + len(varied)) + "<>>>><")
    if is_ranges:
        print_notes(
            ["", "The RMS error is the root mean square over the workload's queries, in records."]
        )


def _ranking(plan: Plan, rows: Sequence[Row], varied: Sequence[str]) -> Iterator[list[str]]:
    task = plan.problem.task
    figures = [f"{task.ranked_by}_{figure}" for figure in ("mean", "margin", "p95")]
    sign = -1 if task.higher_is_better else 1

    def place(row: Row) -> list[float | str]:
        return [row["epsilon"] or 0, *(row[name] for name in varied)]

    ordered = sorted(
        rows, key=lambda r: (place(r), bool(r["unranked"]), sign * (r[figures[0]] or 0))
    )
    for _, group in itertools.groupby(ordered, key=place):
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
