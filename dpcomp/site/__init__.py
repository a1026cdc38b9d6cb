"""The Django project: settings, routes, middleware and the web server."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

from dpcomp.errors import InputError, one_line

# Any number would do, as long as every process uses the same.
_MIGRATION_LOCK = 0xD9C0


def set_up(*, migrate: bool = False) -> None:
    import django

    # Not setdefault: the variable may be left over from another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "dpcomp.site.settings"
    try:
        django.setup()
        if migrate:
            with using_database():
                _migrate()
    except OSError as error:
        raise InputError(
            f"Cannot use the data folder ({error}). Set DPCOMP_DATA_DIR to one you can write to."
        ) from error


@contextmanager
def using_database() -> Iterator[None]:
    from django.db import OperationalError

    try:
        yield
    except OperationalError as error:
        reason = one_line(error)
        raise InputError(f"Cannot use the database ({reason}). Check DATABASE_URL.") from error


def _migrate() -> None:
    """Several commands may be started together on an empty database, also on several hosts."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with _turn_among_hosts() if connection.vendor == "postgresql" else nullcontext():
            call_command("migrate", verbosity=0)
        connection.close()


@contextmanager
def _turn_among_hosts() -> Iterator[None]:
    """A transaction's lock, because behind a pooler a session outlives its client.

    It has a connection of its own, so that each migration still commits by itself.
    """
    from django.db import connection

    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        while True:
            cursor.execute("BEGIN; SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            if cursor.fetchone() == (True,):
                break
            # Waiting inside a transaction could leave a pool with no connection to migrate on.
            cursor.execute("ROLLBACK")
            time.sleep(0.2)
        yield
        cursor.execute("ROLLBACK")
