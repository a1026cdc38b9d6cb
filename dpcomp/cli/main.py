"""The command group. A command is loaded when it is used, and Django only by those that need it."""

import os
import pkgutil
from typing import Any, cast

import click

from dpcomp.bench.task import get_task, installed_tasks, task_names
from dpcomp.cli.site import django_command
from dpcomp.cli.task_command import task_command
from dpcomp.errors import InputError, NoResultError, printable
from dpcomp.released import OTHER_COMMANDS, TAKEN_COMMANDS, TASK_COMMANDS, command_of, task_of

_COMMANDS = OTHER_COMMANDS | {
    name: f"dpcomp.cli.{module}:{name}"
    for module, names in {
        "site": ("serve", "worker", "supervise", "token"),
        "backups": ("backup", "restore"),
        "reading": ("inspect",),
        **{name: (name,) for name in ("audit", "datasets", "replay", "schema", "submit")},
    }.items()
    for name in names
}


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*_COMMANDS, *map(command_of, installed_tasks())})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            return cast(click.Command, pkgutil.resolve_name(_COMMANDS[cmd_name]))
        if task_of(cmd_name) in {*task_names()} - TAKEN_COMMANDS and cmd_name not in TASK_COMMANDS:
            return task_command(get_task(task_of(cmd_name)))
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
    # Arrow's own allocator reserves a gigabyte of addresses, which a cap on memory counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
