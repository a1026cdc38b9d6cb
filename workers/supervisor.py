"""Keeps one host's Celery worker alive and awake, and takes back the work of dead ones."""

import contextlib
import logging
import math
import os
import signal
import subprocess
import sys
import time
from typing import Self

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now
from kombu.exceptions import OperationalError

from dpcomp.catalog.launching import site_launcher
from dpcomp.errors import UnavailableError, one_line
from dpcomp.experiments import advice, queue, recovery, reviews
from dpcomp.experiments.models import Lease, Pool
from dpcomp.experiments.requirements import SANDBOX
from dpcomp.workers.app import CELERY_QUEUES, POOL_VARIABLE, drain

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.2
_HEARTBEAT_SECONDS = 2
_RETRY_SECONDS = 2
# Each process has a core of its own, so library threads would only fight over it.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Supervisor:
    """A context in which `workers` processes run. Ctrl-C or a signal to stop leaves it quietly."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        settings.QUEUES = _possible(settings.QUEUES) if workers else []
        self._process: subprocess.Popen[bytes] | None = None
        self._pool = 0  # No row has this key, until the first heartbeat makes one.
        self._next_heartbeat = 0.0

    def __enter__(self) -> Self:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.tick()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> bool:
        # `make` passes a signal on, so a second one may come while the first is handled.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        self._kill_worker()
        connection.close()
        with contextlib.suppress(Error):
            self._release(crashed=False)
            Pool.objects.filter(pk=self._pool).delete()
        return kind is KeyboardInterrupt

    def watch(self, until: float = math.inf) -> None:
        while time.monotonic() < until:
            time.sleep(_TICK_SECONDS)
            self.tick()

    def tick(self) -> None:
        try:
            self._beat()
            recovery.requeue_expired()
            if self._workers:
                self._keep_worker_alive()
                self._wake_idle_workers()
        except (Error, OperationalError) as error:
            logger.warning(
                "Waiting for DATABASE_URL or REDIS_URL to serve a site: %s", one_line(error)
            )
            connection.close()
            time.sleep(_RETRY_SECONDS)

    def _beat(self) -> None:
        if time.monotonic() < self._next_heartbeat:
            return
        facts = {"workers": self._workers, "queues": ",".join(settings.QUEUES), "seen": Now()}
        if not Pool.objects.filter(pk=self._pool).update(**facts):
            self._pool = Pool.objects.create(**facts).pk
        (settings.DATA_DIR / "heartbeat").touch()
        self._next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS

    def _keep_worker_alive(self) -> None:
        if self._process:
            if self._process.poll() is None:
                return
            logger.warning("The worker ended with status %s. Restarting.", self._process.returncode)
            self._kill_worker()
            self._release(crashed=True)
        self._process = subprocess.Popen(
            # -P: a file in the current folder must not shadow a module.
            [sys.executable, "-P", "-m", "dpcomp.workers", str(self._workers)],
            stdin=subprocess.PIPE,
            env=os.environ
            | _ONE_THREAD
            | {POOL_VARIABLE: str(self._pool), "DPCOMP_QUEUES": ",".join(settings.QUEUES)},
            start_new_session=True,
        )

    def _wake_idle_workers(self) -> None:
        idle = self._workers - Lease.objects.filter(pool=self._pool).count()
        if idle > 0 and (
            queue.work_waits() or advice.claimable().exists() or reviews.any_claimable()
        ):
            for name in settings.QUEUES * idle:
                drain.apply_async(queue=CELERY_QUEUES[name])

    def _kill_worker(self) -> None:
        """No need to be gentle: results are stored in transactions, and leases are taken back."""
        if process := self._process:
            self._process = None
            with contextlib.suppress(ProcessLookupError), process:
                os.killpg(process.pid, signal.SIGKILL)

    def _release(self, *, crashed: bool) -> None:
        recovery.release(Lease.objects.filter(pool=self._pool), crashed=crashed)


def _possible(queues: list[str]) -> list[str]:
    try:
        if SANDBOX in queues:
            site_launcher()
    except UnavailableError as error:
        if queues == [SANDBOX]:
            raise
        logger.warning("These workers leave submitted code to others. %s", error)
        return [name for name in queues if name != SANDBOX]
    return queues
