"""The Celery app. Its one message, a token, means only that work may be waiting."""

import logging
import os
import time

from celery import Celery
from django.conf import settings
from django.db import Error, close_old_connections, connection

from dpcomp.errors import one_line
from dpcomp.experiments.queue import work_waits
from dpcomp.experiments.requirements import SANDBOX, TRIALS
from dpcomp.explorer.summaries import refresh_some
from dpcomp.workers.execute import run_next

logger = logging.getLogger(__name__)

CELERY_QUEUES = {TRIALS: "dpcomp", SANDBOX: "dpcomp-sandbox"}
POOL_VARIABLE = "DPCOMP_POOL"
_SUMMARY_SECONDS = 5

app = Celery("dpcomp")
app.conf.update(
    task_default_queue=CELERY_QUEUES[TRIALS],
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


@app.task(name="dpcomp.drain")
def drain() -> None:
    """Run the most urgent work until none is left.

    The token is not passed on, for it might go to a worker that cannot do this work.
    """
    try:
        _drain(int(os.environ.get(POOL_VARIABLE, 0)) or None)
    except Error as error:
        logger.warning("A worker waits for the database: %s", one_line(error))
        connection.close()


def _drain(pool: int | None) -> None:
    close_old_connections()
    summarised = time.monotonic()
    while run_next(pool):
        if time.monotonic() > summarised + _SUMMARY_SECONDS:
            refresh_some()
            summarised = time.monotonic()
    while refresh_some() and not work_waits():
        pass
