"""PostgreSQL at its limits: the largest upload, and a host that vanishes.

python benchmarks/database_limits.py upload
python benchmarks/database_limits.py vanish    # as root, with `ip` and `unshare`
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import psycopg2

from dpcomp.site import set_up
from tests.system import services
from tests.system.deployment import Deployment

_UPLOAD_BYTES = 256 * 2**20
_GIVE_UP_SECONDS = 60


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(help="Upload 256 MiB, back it up, restore it elsewhere, and download it there.")
def upload() -> None:
    starts = [b"age,", *(b"%d," % (row % 100) for row in range(2**18 - 1))]
    content = b"".join(start.ljust(1023, b"x") + b"\n" for start in starts)
    assert len(content) == _UPLOAD_BYTES
    with _deployment() as first, _deployment() as second:
        with first.serve(None) as site, _timed("upload"):
            files, options = {"file": ("large.csv", content)}, {"columns": "age", "trials": 1}
            dataset = site.post("/api/v1/datasets", data=options, files=files)["id"]
        with _timed("backup"):
            first.output("backup", backup := str(first.folder / "site.zip"))
        with _timed("restore"):
            second.output("restore", backup)
        with second.serve(None) as site, _timed("download"):
            assert site.get_own(f"/datasets/{dataset}/download").content == content


@main.command(help="Time a query whose packets are lost, without and with `tcp_user_timeout`.")
def vanish() -> None:
    # In a network namespace of its own, so that only its own loopback is cut.
    code = "import database_limits; database_limits._vanish()"
    folder = Path(__file__).parent
    subprocess.run(["unshare", "--net", sys.executable, "-c", code], cwd=folder, check=True)


def _vanish() -> None:
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "This is the host's network."
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with _deployment() as deployment:
        os.environ.update(deployment.variables, DPCOMP_DATA_DIR=str(deployment.data_folder))
        set_up()
        from django.db import connection

        clients = {"keepalives alone": connection.copy(), "the site's settings": connection.copy()}
        del clients["keepalives alone"].settings_dict["OPTIONS"]["tcp_user_timeout"]
        cursors = {name: client.cursor().cursor for name, client in clients.items()}
        subprocess.run(["ip", "link", "set", "lo", "down"], check=True)
        threads = {
            name: threading.Thread(target=_query, args=(name, cursor), daemon=True)
            for name, cursor in cursors.items()
        }
        for thread in threads.values():
            thread.start()
        time.sleep(_GIVE_UP_SECONDS)
        for name, thread in threads.items():
            if thread.is_alive():
                click.echo(f"{name}: still blocked after {_GIVE_UP_SECONDS} s")


def _query(name: str, cursor: psycopg2.extensions.cursor) -> None:
    with _timed(name), suppress(psycopg2.OperationalError):
        cursor.execute("SELECT 1")


@contextmanager
def _deployment() -> Iterator[Deployment]:
    if not (initdb := services.find_initdb()):
        raise click.ClickException("This needs PostgreSQL installed.")
    with tempfile.TemporaryDirectory() as folder, services.postgres(initdb) as server:
        yield Deployment(Path(folder), server.variables)


@contextmanager
def _timed(name: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    click.echo(f"{name}: {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    main()
