"""The command group. Commands that need no database never load Django."""

import os
from typing import Any

import click

from dpcomp.cli.audit import audit
from dpcomp.cli.backups import backup, restore
from dpcomp.cli.datasets import datasets
from dpcomp.cli.labelled import classify, kde
from dpcomp.cli.local import run
from dpcomp.cli.reading import inspect
from dpcomp.cli.recommend import recommend
from dpcomp.cli.replay import replay
from dpcomp.cli.reproduce import reproduce
from dpcomp.cli.site import django_command, serve, supervise, token, worker
from dpcomp.cli.submit import submit
from dpcomp.errors import InputError, NoResultError, printable


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name) or django_command(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NoResultError as error:
            raise click.ClickException(printable(str(error))) from error
        except InputError as error:
            raise _BadInput(printable(str(error))) from error


@click.group(
    cls=_Commands,
    commands=[
        serve,
        worker,
        supervise,
        backup,
        restore,
        token,
        inspect,
        run,
        recommend,
        replay,
        classify,
        kde,
        audit,
        submit,
        reproduce,
        datasets,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Django's own commands, such as migrate and createsuperuser, work too.",
)
@click.version_option(package_name="dpcomp")
def main() -> None:
    """See what differential privacy costs in accuracy on your data, and which algorithm to use."""
    # Arrow's own allocator reserves a gigabyte of addresses, which a cap on memory counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
