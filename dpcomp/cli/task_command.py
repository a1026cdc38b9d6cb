"""A task's command: its trials on this machine alone, with no server or database."""

from pathlib import Path
from typing import Any

import click

from dpcomp.bench.task import Task
from dpcomp.cli.output import format_option, print_notes
from dpcomp.cli.reading import reading_options
from dpcomp.cli.results import print_results, report_option, write_report
from dpcomp.cli.running import flags_of, jobs_option, require_a_result, run_with_bar
from dpcomp.planning.common_options import parse_jobs
from dpcomp.planning.overrides import Overrides
from dpcomp.planning.planner import options_of, plan_local
from dpcomp.released import DEFAULT_TASK, command_of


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
        report: tuple[Path, ...],
        output_format: str,
        **given: Any,
    ) -> None:
        processes, planned = parse_jobs(jobs), plan_local(own, source, reading, given)
        print_notes([planned.headline, *planned.notes])
        rows = run_with_bar(planned.plan, processes)
        (planned.plan.problem.task.part("terminal") or print_results)(planned, rows, output_format)
        write_report(report, Path(source).name, planned, rows)
        require_a_result(rows)

    purpose = f"{own.purpose or own.title}."
    described = (own.options and own.options.__doc__) or purpose
    command = click.command(command_of(own.name), help=described)(run)
    if own.name == DEFAULT_TASK:
        other = "Run another task with these options. Each also has a command of its own."
        click.option("--task", metavar="NAME", help=other)(command)
    return command
