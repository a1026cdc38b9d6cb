"""A run's results as a table, as data, or as a report."""

import itertools
import operator
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Row, best_at_each_cap, best_choices, best_first
from dpcomp.bench.standing import CLOSE, UNDECIDED
from dpcomp.cli.output import print_notes, print_rows, print_table
from dpcomp.dashboard.paper.files import KINDS, printed
from dpcomp.dashboard.paper.sheets import Frontier, Sheet
from dpcomp.errors import InputError
from dpcomp.export import figure_text, remarks_on, score_texts
from dpcomp.planning.common_options import SettleOptions
from dpcomp.planning.runs import PlannedRun

_WRITTEN = "Wrote {}. It describes the data, and is not itself private."


def report_option_for(*further: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """It takes the kinds for print, and these."""
    suffixes = [f".{kind}" for kind in (*further, *KINDS)]

    def check(
        context: click.Context, option: click.Parameter, paths: Sequence[Path]
    ) -> Sequence[Path]:
        # Before any trial, and so that a slip cannot write over the data.
        for path in paths:
            if path.suffix.lower() not in suffixes:
                raise InputError(
                    f"End a report's name with one of {', '.join(suffixes)}, not “{path}”."
                )
            if not os.access(path.parent, os.W_OK):
                raise InputError(
                    f"Cannot write to the folder {path.parent}. Choose another for the report."
                )
        return paths

    page = " .html is the interactive frontier, as one offline page." * bool(further)
    return click.option(
        "--report",
        metavar="FILE",
        multiple=True,
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        callback=check,
        help=f"Also write a file.{page} .tex is a LaTeX table, .pdf or .svg a figure for print.",
    )


report_option = report_option_for("html", "htm")


def write_report(paths: Sequence[Path], title: str, run: PlannedRun, rows: Sequence[Row]) -> None:
    plan = run.plan
    for path in paths:
        if path.suffix.lower()[1:] in KINDS:
            write_print(path, Frontier(rows, plan.problem.task, plan.target, plan.condition_names))
            continue
        from dpcomp.dashboard.report import report_page  # Most runs need no figure.

        path.write_text(report_page(title, plan, [run.headline, *run.notes], rows), "utf-8")
        print_notes([_WRITTEN.format(path)])


def write_print(path: Path, sheet: Sheet) -> None:
    path.write_bytes(printed(sheet, path.suffix.lower()[1:]))
    print_notes([_WRITTEN.format(path)])


def print_results(
    planned: PlannedRun, rows: Sequence[Row], output_format: str, more: Mapping[str, str] = {}
) -> None:
    """`more` has the keys of further figures, by their headings."""
    if output_format != "table":
        print_rows(rows, output_format)
        return
    plan, task = planned.plan, planned.plan.problem.task
    score = task.score_words
    given = [name for name in plan.condition_names if name not in task.choices]
    varied = [name for name in given if len({row[name] for row in rows}) > 1]
    chosen = [name for name in task.choices if name in plan.condition_names]
    level = "rho" if plan.target.is_rho else "epsilon"
    header = [level, *varied, "algorithm", *chosen, score.heading, "±95%", "95th pct", *more]

    def cells(row: Row) -> list[str]:
        epsilon, *figures, trials = score_texts(row, task.ranked_by, is_rho=plan.target.is_rho)
        before, after = ([str(row[name]) for name in names] for names in (varied, chosen))
        figures += [figure_text(row.get(key)) for key in more.values()]
        return [epsilon, *before, row["algorithm"], *after, *figures, trials, remarks_on(row)]

    shown = best_first(task, best_choices(task, rows, "cap") if "cap" in chosen else rows, varied)
    lines = grouped_lines(shown, ["privacy_rho" if plan.target.is_rho else level, *varied], cells)
    alignment = ">" * (1 + len(varied)) + "<" + ">" * (len(chosen) + len(more)) + ">>>><"
    print_table([*header, "trials", ""], lines, alignment)
    if len(shown) < len(rows):
        _print_caps(plan, rows)
    print_notes(["", " ".join(filter(None, [score.meaning, plan.protection]))])
    remedy = (
        "Settling reached its limit of trials." if plan.settles else "--settle runs more trials."
    )
    print_notes(standing_notes(shown, remedy * isinstance(planned.options, SettleOptions)))


def standing_notes(rows: Sequence[Row], remedy: str = "") -> list[str]:
    found = {row["standing"] for row in rows}
    meanings = {
        CLOSE: "Close: shown to be within 5% of the best.",
        UNDECIDED: f"Undecided: shown neither close nor worse. {remedy}".strip(),
    }
    return [meaning for standing, meaning in meanings.items() if standing in found]


def _print_caps(plan: Plan, rows: Sequence[Row]) -> None:
    task, by_cap = plan.problem.task, best_at_each_cap(plan.problem.task, rows)
    heading = (
        f"The best {task.score_words.heading} at each cap. Above, each algorithm has its best."
    )
    click.echo(f"\n{heading}\n")
    caps = sorted({row["cap"] for row in rows})
    lines = [
        [
            f"{plan.target.level(epsilon):g}",
            *(figure_text(x[cap][f"{task.ranked_by}_mean"] if cap in x else None) for cap in caps),
        ]
        for epsilon, x in by_cap.items()
    ]
    lost = {row["cap"]: row["lost_rows"] for row in rows if row["trials"]}
    lines.append(["rows lost", *(f"{lost.get(cap, 0):,.0f}" for cap in caps)])
    print_table(["cap", *map(str, caps)], lines, ">" * (1 + len(caps)))


def grouped_lines(
    rows: Sequence[Row], by: Sequence[str], cells: Callable[[Row], list[str]]
) -> Iterator[list[str]]:
    """With a blank line before each run of rows that agree in `by`."""
    for _, group in itertools.groupby(rows, key=operator.itemgetter(*by)):
        yield []
        yield from map(cells, group)
