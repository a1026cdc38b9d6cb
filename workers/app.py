"""The Celery app. Its one message, a token, means only that work may be waiting."""

import functools
import logging
import os
import time

from celery import Celery
from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, connection

from dpcomp.errors import one_line
from dpcomp.experiments import recovery
from dpcomp.experiments.models import Lease
from dpcomp.experiments.queue import QUICK, SLOW, next_in
from dpcomp.experiments.requirements import SANDBOX, TRIALS
from dpcomp.explorer.summaries import refresh_some
from dpcomp.workers.execute import patiently, run_next

logger = logging.getLogger(__name__)

CELERY_QUEUES = {
    QUICK: {TRIALS: "dpcomp"},
    SLOW: {TRIALS: "dpcomp-slow", SANDBOX: "dpcomp-sandbox"},
}
"""For each lane, and each kind of work that it takes."""
POOL_VARIABLE, LANE_VARIABLE = "DPCOMP_POOL", "DPCOMP_LANE"
_SUMMARY_SECONDS = 5

app = Celery("dpcomp")
app.conf.update(
    task_default_queue=CELERY_QUEUES[QUICK][TRIALS],
    task_ignore_result=True,
    # The supervisor sends tokens for as long as work waits, so a lost one costs nothing.
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
)
if settings.REDIS_URL:
    # Remote control stays on: without it, busy workers hang after Redis restarts.
    app.conf.update(broker_url=settings.REDIS_URL)
else:
    _folder = settings.DATA_DIR / "queue"
    _folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="dpcomp.workers.transport:Transport",
        broker_transport_options={
            "data_folder_in": str(_folder),
            "data_folder_out": str(_folder),
            "control_folder": str(settings.DATA_DIR / "queue-control"),
            "polling_interval": 0.05,
        },
        worker_enable_remote_control=False,
    )


def celery_queues(lane: str) -> list[str]:
    """Those that this host serves."""
    return [name for kind, name in CELERY_QUEUES[lane].items() if kind in settings.QUEUES]


@app.task(name="dpcomp.drain")
def drain() -> None:
    """Run the most urgent work until none is left.

    The token is not passed on, for it might go to a worker that cannot do this work.
    """
    pool, lane = int(os.environ[POOL_VARIABLE]), os.environ[LANE_VARIABLE]
    try:
        _drain(pool, lane)
    except Exception as error:
        is_away = isinstance(error, OperationalError | InterfaceError)
        logger.warning("A worker's turn broke off: %s", one_line(error), exc_info=not is_away)
        connection.close()
        # The supervisor would renew a forgotten lease for as long as this process lives.
        own = Lease.objects.filter(pool=pool, process=os.getpid())
        patiently(functools.partial(recovery.release, own, crashed=not is_away))


def _drain(pool: int, lane: str) -> None:
    close_old_connections()
    summarised = time.monotonic()
    while run_next(pool, lane):
        if time.monotonic() > summarised + _SUMMARY_SECONDS:
            refresh_some(briefly=lane == QUICK)
            summarised = time.monotonic()
    while refresh_some(briefly=lane == QUICK) and not next_in(lane):
        pass
