"""The Celery app. Its one message, a token, means only that work may be waiting."""

import os
import time

from celery import Celery
from django.conf import settings
from django.db import close_old_connections

from dpcomp.experiments.queue import work_waits
from dpcomp.explorer.summaries import refresh_some
from dpcomp.workers.execute import run_next

POOL_VARIABLE = "DPCOMP_POOL"
_DRAIN_SECONDS = 5

app = Celery("dpcomp")
app.conf.update(
    task_default_queue="dpcomp",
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
    """Run the most urgent work for a while, then pass the token on."""
    close_old_connections()
    pool = int(os.environ.get(POOL_VARIABLE, 0)) or None
    until = time.monotonic() + _DRAIN_SECONDS
    while run_next(pool):
        if time.monotonic() > until:
            refresh_some()
            drain.delay()
            return
    while refresh_some() and not work_waits():
        pass
