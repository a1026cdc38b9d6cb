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
from typing import Any

from tests.system.processes import running


def find_initdb() -> str | None:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return str(debian[-1]) if debian else shutil.which("initdb")


@contextmanager
def postgres(initdb: str) -> Iterator[dict[str, str]]:
    """Yields the variables by which a client reaches the server."""
    programs, port, password = Path(initdb).resolve().parent, _free_port(), secrets.token_hex()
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
        flags = f"-D data -h 127.0.0.1 -p {port} -F --unix_socket_directories=".split()
        with running([programs / "postgres", *flags], folder / "postgres.log", **options) as server:
            ask = [str(programs / "pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
            server.wait_for("PostgreSQL answers", lambda: subprocess.call(ask) == 0)
            yield {
                "DATABASE_URL": f"postgres://dpcomp@127.0.0.1:{port}/postgres",
                "PGPASSWORD": password,
            }


@contextmanager
def redis(program: str, folder: Path) -> Iterator[dict[str, str]]:
    port = _free_port()
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(command, folder / "redis.log", cwd=folder) as server:
        server.wait_for("Redis answers", lambda: "Ready to accept" in server.log.read_text())
        yield {"REDIS_URL": f"redis://127.0.0.1:{port}"}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
