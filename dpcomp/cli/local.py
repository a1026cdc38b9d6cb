"""Commands that run on this machine alone, with no server or database."""

from pathlib import Path
from typing import Any

import click

from dpcomp.bench.programs.contestants import resolve_local
from dpcomp.cli.output import format_option, print_json, print_notes, print_table
from dpcomp.cli.results import print_results, report_option, write_report
from dpcomp.cli.running import epsilons_option, range_options, run_with_bar, trial_options
from dpcomp.jobs.export import csv_text
from dpcomp.jobs.options import Options, parse_jobs
from dpcomp.jobs.plugged import plan_counts
from dpcomp.jobs.sources import describe, open_source
from dpcomp.jobs.workloads import open_workload
from dpcomp.tables.histogram import domain_text


@click.command(short_help="Benchmark the algorithms on some data.")
@click.argument("source")
@range_options
@epsilons_option
@trial_options
@click.option("--task", metavar="NAME", help="One that another package adds. Default: ranges.")
@report_option
@format_option
def run(
    source: str,
    task: str | None,
    workload: str | None,
    jobs: str | None,
    report: Path | None,
    output_format: str,
    **given: str | None,
) -> None:
    """Benchmark range-query algorithms on SOURCE: a table, a .npy of counts or an example's name.

    \b
    dpcomp run flight-delays
    dpcomp run people.csv --columns age,hours --domain 64x64 --epsilons 0.1,1
    """
    options, processes = Options.parse(**given), parse_jobs(jobs)
    job = plan_counts(task, open_source(source), options, open_workload(workload), resolve_local)
    print_notes([job.headline, *job.notes])
    rows = run_with_bar(job.plan, processes)
    print_results(job.plan, rows, output_format)
    write_report(report, Path(source).name, job, rows)


@click.command()
@click.argument("file")
@format_option
def inspect(file: str, output_format: str) -> None:
    """Show how FILE is read."""
    description = describe(open_source(file))
    if output_format == "json":
        print_json(description)
        return
    columns = description["columns"]
    if output_format == "csv":
        click.echo(csv_text(columns), nl=False)
    else:
        facts = {"rows": description["rows"], **description.get("reading", {})}
        if "domain" in description:
            facts["cells"] = domain_text(description["domain"])
        click.echo(", ".join(f"{key.replace('_', ' ')}: {fact!r}" for key, fact in facts.items()))
        keys = ["name", "type", "count", "min", "max", "missing", "unparsed"]
        rows = [[_plain(column.get(key)) for key in keys] for column in columns]
        print_table(keys, rows, "<<>>>>>")
    print_notes([*description["notes"], *filter(None, (each.get("problem") for each in columns))])


def _plain(value: Any) -> str:
    return "" if value is None else str(value)
