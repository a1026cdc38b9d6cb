"""Running claimed batches while keeping their lease."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error, connection

from dpcomp.bench.setting import TrialError
from dpcomp.experiments import queue
from dpcomp.experiments.models import Batch

logger = logging.getLogger(__name__)


def run_next_claim(pool: int | None = None) -> bool:
    """Run and store the most urgent batches. Returns whether there were any."""
    claim = queue.claim(pool)
    if not claim:
        return False
    outcomes = {}
    # Costs are only estimates. Past this, the rest goes back for urgent work to overtake.
    until = time.monotonic() + 2 * queue.CLAIM_SECONDS
    with _renewing(claim.lease):
        for batch in claim.batches:
            outcomes[batch.pk] = _run(batch)
            if time.monotonic() > until:
                break
    queue.finish(claim.lease, outcomes)
    return True


def _run(batch: Batch) -> queue.Outcome:
    try:
        return batch.setting.runnable().run_batch(batch.sample, batch.runs)
    except TrialError as error:
        logger.warning("%s failed: %s", batch.setting, error, exc_info=error.__cause__)
        return error


@contextmanager
def _renewing(lease: int) -> Iterator[None]:
    finished = threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(settings.LEASE_SECONDS / 4):
            try:
                queue.renew(lease)
            except Error as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=keep_renewing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
