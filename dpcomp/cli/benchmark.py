"""A leaderboard, on this machine."""

from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from dpcomp.bench.results import Row
from dpcomp.bench.task import get_task
from dpcomp.cli.output import format_option, print_notes, print_rows, print_table
from dpcomp.cli.results import report_option_for, write_print
from dpcomp.cli.running import flags_of, jobs_option
from dpcomp.dashboard.paper.sheets import Board
from dpcomp.errors import NoResultError
from dpcomp.planning.benchmarks import all_benchmarks
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.local_benchmarks import BenchmarkOptions, find_benchmark, run_benchmark


@click.command()
@click.argument("name", required=False, metavar="[NAME|FILE]")
@flags_of(BenchmarkOptions)
@jobs_option
@report_option_for()
@format_option
def benchmark(
    name: str | None, jobs: str | None, report: tuple[Path, ...], output_format: str, **given: Any
) -> None:
    """Rank algorithms on a standard benchmark or on one in a file. Alone, list the standard ones.

    Finished trials are kept, so a second run computes only what has changed.

    \b
    dpcomp benchmark ranges-1d-v1 --algorithms ./mine.py --report table.tex
    dpcomp benchmark clinic.toml --algorithms hb,auto,opendp-tree
    """
    if not name:
        listed = [
            {"name": x.name, "title": x.title, "cases": len(x.cases)}
            for x in all_benchmarks().values()
        ]
        return print_rows(listed, output_format)
    found, options = find_benchmark(name), BenchmarkOptions.parse(**given)
    with tqdm(total=len(found.cases), unit=" cases", leave=False, disable=None) as bar:
        board = run_benchmark(found, options, parse_jobs(jobs), bar.update)
    sheet = Board(board.rows, get_task(found.task), found.name)
    if output_format == "table":
        header, *lines = sheet.cells()
        ranked = [[*line, _remarks(row)] for line, row in zip(lines, board.rows, strict=True)]
        print_table([*header, ""], ranked, "><" + ">" * (len(header) - 2) + "<")
        print_notes(["", sheet.caption])
    else:
        print_rows(board.rows, output_format)
    print_notes(board.notes)
    for path in report:
        write_print(path, sheet)
    if all(row["unranked"] for row in board.rows):
        raise NoResultError("No algorithm could be ranked. Each row gives the reason.")
    return None


def _remarks(row: Row) -> str:
    remarks = [
        row["packages"],
        not row["repeatable"] and "not repeatable",
        row["public"] and f"takes the {row['public']} as public",
        row["unranked"] and f"not ranked: {row['unranked']}",
    ]
    return "; ".join(str(each) for each in remarks if each)
