"""Commands that use the site's database. Each loads Django only when it runs."""

import contextlib
import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

import click

from dpcomp.bench.task import warm_up_installed
from dpcomp.site import set_up, using_database

if TYPE_CHECKING:
    from dpcomp.site.server import Server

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
@click.option("--site-only", is_flag=True, help="Leave the rest to dpcomp supervise and worker.")
def serve(host: str, port: int, workers: int, site_only: bool) -> None:
    """Start the site and its workers, and print a sign-in link."""
    set_up(migrate=True)
    from dpcomp.site.idle import IdleWatcher
    from dpcomp.site.server import Server
    from dpcomp.workers.background import keep_queueing, queue_first_work
    from dpcomp.workers.supervisor import Supervisor

    server = Server(host, port)
    # Now, with a note, so that no upload waits behind a worker that is compiling.
    warm_up_installed()
    if site_only:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            _open(server, "without workers")
            threading.Event().wait()
        return
    with Supervisor(workers, queues_background=True) as supervisor:
        queue_first_work()
        _open(server, f"with {workers} worker(s)")
        pause = IdleWatcher().wait_until_idle
        threading.Thread(target=keep_queueing, args=[pause], daemon=True).start()
        supervisor.watch()


def _open(server: "Server", company: str) -> None:
    from dpcomp.accounts.access import local_owner, sign_in_path

    server.start()
    click.echo(f"DPComp is running at {server.url} {company}. Ctrl-C stops it.")
    click.echo(f"Sign in: {server.public_url}{sign_in_path(local_owner())}")


@click.command()
def supervise() -> None:
    """Queue background work, and take back that of dead workers, for a site that runs alone."""
    set_up(migrate=True)
    from dpcomp.workers.background import keep_queueing, queue_first_work
    from dpcomp.workers.supervisor import Supervisor

    with Supervisor(0, queues_background=True) as supervisor:
        with using_database():
            queue_first_work()
        click.echo("Supervising. Ctrl-C stops it.", err=True)
        threading.Thread(target=keep_queueing, daemon=True).start()
        supervisor.watch()


@click.command()
@_workers_option
@click.option("--queues", metavar="trials,sandbox", help="The work to take. Default: both.")
def worker(workers: int, queues: str | None) -> None:
    """Run trials for a site that was started elsewhere."""
    if queues:
        os.environ["DPCOMP_QUEUES"] = queues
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
