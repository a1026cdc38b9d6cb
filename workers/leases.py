"""Keeping a lease for as long as its work runs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error, connection

from dpcomp.experiments import leases

logger = logging.getLogger(__name__)

_held: list[int] = []


@contextmanager
def renewing(lease: int) -> Iterator[None]:
    if _held:
        leases.note_overtaking(lease, _held[-1])
    finished = threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(settings.LEASE_SECONDS / 4):
            try:
                leases.renew(lease)
            except Error as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=keep_renewing, daemon=True)
    thread.start()
    _held.append(lease)
    try:
        yield
    finally:
        _held.pop()
        finished.set()
        thread.join()
