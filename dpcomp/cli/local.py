"""The benchmark on this machine alone, with no server or database."""

from pathlib import Path

import click

from dpcomp.bench.programs.contestants import resolve_local
from dpcomp.cli.output import format_option, print_notes
from dpcomp.cli.reading import reading_options
from dpcomp.cli.results import print_results, report_option, write_report
from dpcomp.cli.running import (
    epsilons_option,
    range_options,
    require_a_result,
    run_with_bar,
    trial_options,
)
from dpcomp.jobs.options import Options, parse_jobs
from dpcomp.jobs.plugged import plan_counts
from dpcomp.jobs.reading import Overrides
from dpcomp.jobs.sources import open_source
from dpcomp.jobs.workloads import open_workload


@click.command(short_help="Benchmark the algorithms on some data.")
@click.argument("source")
@range_options
@epsilons_option
@trial_options
@click.option("--task", metavar="NAME", help="One that another package adds. Default: ranges.")
@report_option
@reading_options
@format_option
def run(
    source: str,
    reading: Overrides,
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
    job = plan_counts(
        task, open_source(source, reading), options, open_workload(workload), resolve_local
    )
    print_notes([job.headline, *job.notes])
    rows = run_with_bar(job.plan, processes)
    print_results(job.plan, rows, output_format)
    write_report(report, Path(source).name, job, rows)
    require_a_result(rows)
