"""A task's command: its trials on this machine alone, with no server or database."""

from pathlib import Path
from typing import Any

import click

from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.bench.task import Task, get_task
from dpcomp.cli.output import format_option, print_notes
from dpcomp.cli.reading import reading_options
from dpcomp.cli.results import print_results, report_option, write_report
from dpcomp.cli.running import flags_of, jobs_option, require_a_result, run_with_bar
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.planner import options_of, plan_run
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source, table_example
from dpcomp.released import DEFAULT_TASK, command_of, task_of


def task_command(own: Task) -> click.Command:
    @click.argument("source")
    @flags_of(options_of(own))
    @jobs_option
    @report_option
    @reading_options
    @format_option
    def run(
        source: str,
        reading: Overrides,
        jobs: str | None,
        report: Path | None,
        output_format: str,
        task: str | None = None,
        **given: Any,
    ) -> None:
        chosen = get_task(task_of(task.strip().lower())) if task else own
        options, processes = options_of(chosen).parse_local(**given), parse_jobs(jobs)
        context = RunContext(open_source(source, reading), table_example(source), resolve_local)
        planned = plan_run(chosen, options, context)
        print_notes([planned.headline, *planned.notes])
        rows = run_with_bar(planned.plan, processes)
        (chosen.part("terminal") or print_results)(planned, rows, output_format)
        write_report(report, Path(source).name, planned, rows)
        require_a_result(rows)

    purpose = f"{own.purpose or own.title}."
    described = own.options and own.options.__doc__
    command = click.command(command_of(own.name), help=described or purpose, short_help=purpose)(
        run
    )
    if own.name == DEFAULT_TASK:
        other = "Run another task with these options. Each also has a command of its own."
        click.option("--task", metavar="NAME", help=other)(command)
    return command
