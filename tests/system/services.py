"""Throwaway PostgreSQL and Redis servers on free loopback ports."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tests.system.processes import Daemon, running


class Service(NamedTuple):
    daemon: Daemon
    variables: dict[str, str]
    """By which a client reaches it."""


def find_initdb() -> str | None:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return str(debian[-1]) if debian else shutil.which("initdb")


@contextmanager
def postgres(initdb: str) -> Iterator[Service]:
    programs, port, password = Path(initdb).resolve().parent, free_port(), secrets.token_hex()
    # Not one of pytest's folders, which the postgres user cannot enter.
    with tempfile.TemporaryDirectory(prefix="dpcomp-postgres-") as name:
        folder = Path(name)
        options: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        (folder / "password").write_text(password)
        (folder / "password").chmod(0o644)
        set_up = "-D data -U dpcomp -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        subprocess.run([initdb, *set_up.split()], check=True, stdout=subprocess.DEVNULL, **options)
        flags = f"-D data -h 127.0.0.1 -p {port} --unix_socket_directories=".split()
        with running([programs / "postgres", *flags], folder / "postgres.log", **options) as server:
            ask = [str(programs / "pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
            server.wait_for("PostgreSQL answers", lambda: subprocess.call(ask) == 0)
            address = f"postgres://dpcomp@127.0.0.1:{port}/postgres"
            yield Service(server, {"DATABASE_URL": address, "PGPASSWORD": password})


def find_pgbouncer() -> str | None:
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


@contextmanager
def pgbouncer(program: str, server: dict[str, str]) -> Iterator[Service]:
    """Two connections in transaction mode, which take turns so that no client keeps its session."""
    port, address = free_port(), urlsplit(server["DATABASE_URL"])
    with tempfile.TemporaryDirectory(prefix="dpcomp-pgbouncer-") as name:
        folder = Path(name)
        (folder / "users").write_text(f'"dpcomp" "{server["PGPASSWORD"]}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={address.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        command = [program, "pgbouncer.ini"]
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
            command.append("--user=postgres")
        with running(command, folder / "pgbouncer.log", cwd=folder) as pooler:
            pooler.wait_for("PgBouncer answers", lambda: "process up" in pooler.log.read_text())
            pooled = f"postgres://dpcomp@127.0.0.1:{port}{address.path}"
            yield Service(pooler, server | {"DATABASE_URL": pooled})


@contextmanager
def redis(program: str, folder: Path) -> Iterator[Service]:
    port = free_port()
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(command, folder / "redis.log", cwd=folder) as server:
        server.wait_for("Redis answers", lambda: "Ready to accept" in server.log.read_text())
        yield Service(server, {"REDIS_URL": f"redis://127.0.0.1:{port}"})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def can_cluster() -> bool:
    return bool(find_initdb() and shutil.which("redis-server"))


@contextmanager
def cluster(folder: Path) -> Iterator[dict[str, Service]]:
    """A PostgreSQL and a Redis for one caller alone."""
    initdb, program = find_initdb(), shutil.which("redis-server")
    if not initdb or not program:
        raise RuntimeError("This needs PostgreSQL and Redis installed.")
    with postgres(initdb) as database, redis(program, folder) as broker:
        yield {"PostgreSQL": database, "Redis": broker}


def variables_of(services: dict[str, Service]) -> dict[str, str]:
    return {name: value for each in services.values() for name, value in each.variables.items()}
