"""Commands that use the site's database. Each loads Django only when it runs."""

import os
import sys
import threading

import click

from dpcomp.bench.task import warm_up_installed
from dpcomp.site import set_up

_workers_option = click.option(
    "--workers",
    type=click.IntRange(0, 1024),
    default=min(os.cpu_count() or 1, 8),
    help="Worker processes. Default: one for each core, up to 8.",
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0: any free port.",
)
@_workers_option
def serve(host: str, port: int, workers: int) -> None:
    """Start the site and its workers, and print a sign-in link."""
    set_up(migrate=True)
    from dpcomp.accounts.access import local_owner, sign_in_path
    from dpcomp.experiments.contestants import enter_built_ins
    from dpcomp.experiments.examples import evaluate_examples, evaluate_table_examples
    from dpcomp.explorer.survey import keep_surveying
    from dpcomp.site.lull import Lull
    from dpcomp.site.server import Server
    from dpcomp.workers.supervisor import Supervisor

    def queue_background_work(lull: Lull) -> None:
        evaluate_table_examples(lull.wait)
        keep_surveying(lull.wait)

    server = Server(host, port)
    # Now, with a note, so that no upload waits behind a worker that is compiling.
    warm_up_installed()
    with Supervisor(workers) as supervisor:
        evaluate_examples()
        enter_built_ins()
        server.start()
        click.echo(f"DPComp is running at {server.url} with {workers} worker(s). Ctrl-C stops it.")
        click.echo(f"Sign in: {server.url}{sign_in_path(local_owner())}")
        threading.Thread(target=queue_background_work, args=[Lull()], daemon=True).start()
        supervisor.watch()


@click.command()
@_workers_option
def worker(workers: int) -> None:
    """Run trials for a site that was started elsewhere."""
    set_up()
    from dpcomp.workers.supervisor import Supervisor

    with Supervisor(workers) as supervisor:
        click.echo(f"Running {workers} worker(s). Ctrl-C stops them.", err=True)
        supervisor.watch()


@click.command()
def token() -> None:
    """Print a new API token for the local owner."""
    set_up(migrate=True)
    from dpcomp.accounts.access import issue_token, local_owner

    click.echo(issue_token(local_owner(), "dpcomp token"))


def django_command(name: str) -> click.Command | None:
    set_up()
    from django.core import management

    if name not in management.get_commands():
        return None
    return click.Command(
        name,
        params=[click.Argument(["arguments"], nargs=-1, type=click.UNPROCESSED)],
        callback=lambda arguments: management.execute_from_command_line(
            [sys.argv[0], name, *arguments]
        ),
        add_help_option=False,
        context_settings={"ignore_unknown_options": True},
    )
