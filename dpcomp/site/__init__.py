"""The Django project: settings, routes and the web server."""

import fcntl
import os

from dpcomp.errors import InputError


def set_up(*, migrate: bool = False) -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError

    # Not setdefault: the variable may be left over from another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "dpcomp.site.settings"
    try:
        django.setup()
        if migrate:
            # `serve` and `token` may be started together on an empty folder.
            with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                call_command("migrate", verbosity=0)
    except OSError as error:
        raise InputError(
            f"Cannot use the data folder ({error}). Set DPCOMP_DATA_DIR to one you can write to."
        ) from error
    except OperationalError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"Cannot use the database ({reason}). Check DATABASE_URL.") from error
