"""The Django project: settings, routes, middleware and the web server."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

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
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        call_command("migrate", verbosity=0)
        connection.close()
