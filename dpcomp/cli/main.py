"""The command group. A command is loaded when it is used, and Django only by those that need it."""

import atexit
import gc
import os
import pkgutil
from typing import Any, cast

import click

from dpcomp.entry_points import task_names
from dpcomp.errors import InputError, NoResultError, printable
from dpcomp.released import (
    COMMAND_SUMMARIES,
    OTHER_COMMANDS,
    TAKEN_COMMANDS,
    TASK_COMMANDS,
    command_of,
    task_of,
)

_OWN = {
    "audit": ("audit", "Look for a privacy violation in an algorithm."),
    "backup": ("backups", "Write everything that the site stores to a file."),
    "benchmark": ("benchmark", "Rank algorithms on a benchmark, as a site's leaderboard does."),
    "datasets": ("datasets", "Bring in published datasets."),
    "inspect": ("reading", "Show how a file is read."),
    "packages": ("packages", "List or add the Python packages that a site offers to programs."),
    "recommend": ("advice", "Find the smallest epsilon for an error, and the algorithm."),
    "replay": ("replay", "Run a downloaded experiment again, or on your own file."),
    "restore": ("backups", "Load a backup into an empty database."),
    "schema": ("schema", "Draft a table's schema: its categories and bins."),
    "serve": ("site", "Start the site and its workers, and print a sign-in link."),
    "submit": ("submit", "Submit a program to be audited and ranked."),
    "supervise": ("site", "Queue background work for a site that runs alone."),
    "token": ("site", "Print a new API token for the local owner."),
    "worker": ("site", "Run trials for a site that was started elsewhere."),
}
_COMMANDS = OTHER_COMMANDS | {name: f"dpcomp.cli.{x}:{name}" for name, (x, _) in _OWN.items()}
_SUMMARIES = COMMAND_SUMMARIES | {name: summary for name, (_, summary) in _OWN.items()}


def _summaries() -> dict[str, str]:
    """Only another package's task is loaded for this, so that the help needs no NumPy."""
    if not (added := {*task_names()} - {*TASK_COMMANDS} - TAKEN_COMMANDS):
        return _SUMMARIES
    from dpcomp.bench.task import installed_tasks

    tasks = (task for name, task in installed_tasks().items() if name in added)
    return _SUMMARIES | {task.name: f"{task.purpose or task.title}." for task in tasks}


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_summaries())

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(sorted(_summaries().items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            return cast(click.Command, pkgutil.resolve_name(_COMMANDS[cmd_name]))
        if cmd_name in map(command_of, {*task_names()} - TAKEN_COMMANDS):
            from dpcomp.bench.task import get_task
            from dpcomp.cli.task_command import task_command

            return task_command(get_task(task_of(cmd_name)))
        from dpcomp.cli.site import django_command

        return django_command(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NoResultError as error:
            raise click.ClickException(printable(str(error))) from error
        except InputError as error:
            raise _BadInput(printable(str(error))) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Django's own commands, such as migrate and createsuperuser, work too.",
)
@click.version_option(package_name="dpcomp")
def main() -> None:
    """See what differential privacy costs in accuracy on your data, and which algorithm to use."""
    # Imports make many lasting objects, which the collector would search again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Arrow's own allocator reserves a gigabyte of addresses, which a cap on memory counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
