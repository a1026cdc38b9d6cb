"""Keeps one host's workers alive and awake, and takes back the work of dead ones."""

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
from dpcomp.experiments import leases, queue, recovery
from dpcomp.experiments.models import Lease, Pool
from dpcomp.experiments.queue import QUICK, SLOW
from dpcomp.experiments.requirements import SANDBOX
from dpcomp.experiments.worker_status import BACKGROUND
from dpcomp.workers.app import LANE_VARIABLE, POOL_VARIABLE, celery_queues, drain
from dpcomp.workers.execute import follow_up
from dpcomp.workers.watchdog import Watchdog

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.2
_HEARTBEAT_SECONDS = 2
_FOLLOWING_SECONDS = 0.5
_RETRY_SECONDS = 2
# Each process has a core of its own, so library threads would only fight over it.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Supervisor:
    """A context in which each lane has `workers` processes. A signal to stop leaves it quietly."""

    def __init__(self, workers: int, *, queues_background: bool = False) -> None:
        self._workers = workers
        settings.QUEUES = _possible(settings.QUEUES) if workers else []
        self._duties = ",".join(settings.QUEUES + [BACKGROUND] * queues_background)
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._watchdog = Watchdog()
        self._pool = 0  # No row has this key, until the first heartbeat makes one.
        self._next_heartbeat = self._next_following = 0.0
        self._last_beat = self._unbroken_since = time.monotonic()

    def __enter__(self) -> Self:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.tick()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> bool:
        # `make` passes a signal on, so a second one may come while the first is handled.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for lane in list(self._processes):
            self._kill(lane)
        connection.close()
        with contextlib.suppress(Error):
            recovery.release(Lease.objects.filter(pool=self._pool), crashed=False)
            Pool.objects.filter(pk=self._pool).delete()
        return kind is KeyboardInterrupt

    def watch(self, until: float = math.inf) -> None:
        while time.monotonic() < until:
            time.sleep(_TICK_SECONDS)
            self.tick()

    def tick(self) -> None:
        try:
            self._beat()
            busy = self._watchdog.look(self._pool, [each.pid for each in self._processes.values()])
            for lane in filter(celery_queues, (QUICK, SLOW)):
                self._tend(lane, self._workers - busy[lane])
            if time.monotonic() > self._next_following:
                follow_up()
                self._next_following = time.monotonic() + _FOLLOWING_SECONDS
        except (Error, OperationalError, OSError) as error:
            logger.warning("Waiting for DATABASE_URL, REDIS_URL or the disk: %s", one_line(error))
            connection.close()
            time.sleep(_RETRY_SECONDS)

    def _beat(self) -> None:
        if time.monotonic() < self._next_heartbeat:
            return
        facts = {"workers": self._workers, "queues": self._duties, "seen": Now()}
        if not Pool.objects.filter(pk=self._pool).update(**facts):
            self._pool = Pool.objects.create(**facts).pk
        leases.renew(self._pool)
        now = time.monotonic()
        # While this host could not write, others may not have been able to renew their leases.
        if now > self._last_beat + settings.LEASE_SECONDS / 2:
            self._unbroken_since = now
        if now > self._unbroken_since + settings.LEASE_SECONDS / 2:
            recovery.requeue_expired()
        self._last_beat = now
        self._next_heartbeat = now + min(_HEARTBEAT_SECONDS, settings.LEASE_SECONDS / 5)
        (settings.DATA_DIR / "heartbeat").touch()

    def _tend(self, lane: str, idle: int) -> None:
        """The slow lane takes no memory until it first has work."""
        if (process := self._processes.get(lane)) and process.poll() is not None:
            logger.warning("The %s workers ended with status %s.", lane, process.returncode)
            self._kill(lane)
        if idle <= 0:
            self._watchdog.make_room(lane)
        has_work = idle > 0 and queue.next_in(lane)
        if lane not in self._processes and (has_work or lane == QUICK):
            self._start(lane)
        for name in celery_queues(lane) * idle if has_work else ():
            drain.apply_async(queue=name)

    def _start(self, lane: str) -> None:
        own = {POOL_VARIABLE: str(self._pool), LANE_VARIABLE: lane}
        self._processes[lane] = subprocess.Popen(
            # -P: a file in the current folder must not shadow a module.
            [sys.executable, "-P", "-m", "dpcomp.workers", lane, str(self._workers)],
            stdin=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | own | {"DPCOMP_QUEUES": ",".join(settings.QUEUES)},
            # Not a session, for Linux may share the cores among those whatever their priority.
            process_group=0,
        )

    def _kill(self, lane: str) -> None:
        """No need to be gentle: results are stored in transactions, and leases are taken back."""
        with contextlib.suppress(ProcessLookupError), self._processes.pop(lane) as process:
            os.killpg(process.pid, signal.SIGKILL)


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
