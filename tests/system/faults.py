"""Killing a site's processes and services at random, and starting them again as Docker would."""

import contextlib
import itertools
import random
import sqlite3
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import psycopg2
import requests

from tests.system import database, jobs
from tests.system.deployment import Deployment, Site
from tests.system.processes import Daemon, is_alive, kill_all, wait_for
from tests.system.services import Service, free_port

EVERYTHING = "everything"
_WORKERS_OWN = ("pool child", "Celery parent")
_AWAITED = "FROM experiments_batch WHERE owner_id IS NOT NULL"
CANCEL, FULL_DISK = "cancel", "full disk"
_FULL_SECONDS = 3
_AWAY = (requests.ConnectionError, AssertionError, psycopg2.Error, sqlite3.Error)
_WORK = jobs.LONG | {"algorithms": "identity,hb,dawa,mwem", "trials": "100"}


@dataclass
class Stack:
    site: Site
    daemons: dict[str, Daemon]
    table: Path
    disk: Path | None = None
    """A small file system that holds the deployment's data, and may be filled."""
    work: dict[str, str] = field(default_factory=lambda: _WORK)
    experiments: dict[int, dict[str, str]] = field(default_factory=dict)

    @property
    def faults(self) -> list[str]:
        return [*_WORKERS_OWN, *self.daemons, EVERYTHING, CANCEL, *[FULL_DISK] * bool(self.disk)]

    def suffer(self, fault: str) -> float:
        """In the midst of work. Returns the seconds until the site answers and trials finish."""
        self._until("there is work in progress", self._is_busy)
        {CANCEL: self._cancel, FULL_DISK: self._fill_disk}.get(fault, lambda: self._kill(fault))()
        killed = time.monotonic()
        before = self._until("the database answers", lambda: [self._count("state = 'done'")])[0]
        self._until("the site answers", lambda: self.site.get("/healthz"))
        self._until(
            "work resumes", lambda: self._is_busy() and self._count("state = 'done'") > before
        )
        return time.monotonic() - killed

    def _cancel(self) -> None:
        """And ask again, so that its figures can be checked."""
        address = f"/api/v1/experiments/{max(self.experiments)}"
        with contextlib.suppress(*_AWAY):  # It may have ended just now.
            self.site.post(f"{address}/cancel")
        self._until("it is queued again", lambda: self.site.post(f"{address}/retry"))

    def _fill_disk(self) -> None:
        """No process of DPComp's may end of it."""
        filler, until = self.disk / "filler", time.monotonic() + _FULL_SECONDS
        own = [self.daemons[name].process for name in ("site", "supervisor", "worker")]
        with filler.open("wb", buffering=0) as file:
            while time.monotonic() < until:
                with contextlib.suppress(OSError):
                    while True:
                        file.write(bytes(2**20))
                time.sleep(0.05)
        filler.unlink()
        assert all(map(is_alive, own)), "A full disk ended a process."

    def _kill(self, fault: str) -> None:
        if fault in _WORKERS_OWN:
            kill_all([self._until("a worker is busy", lambda: self._busy(fault))])
            return
        victims = list(self.daemons.values()) if fault == EVERYTHING else [self.daemons[fault]]
        family = [process for daemon in victims for process in daemon.family()]
        kill_all(family)
        wait_for("they have ended", lambda: not any(map(is_alive, family)))

    def _busy(self, victim: str) -> psutil.Process | None:
        self._is_busy()
        leased = database.query(self.site.deployment, "SELECT process FROM experiments_lease")
        own = self.daemons["worker"].family()
        child = next((each for each in own if (each.pid,) in leased), None)
        return child and (child if victim == "pool child" else child.parent())

    def _is_busy(self) -> bool:
        if self._count("state = 'queued'") < 40:
            options = self.work | {"seed": str(len(self.experiments))}
            self.experiments[self.site.submit(self.table, options)] = options
        return bool(self._count("state = 'running'"))

    def _count(self, condition: str) -> int:
        sql = f"SELECT count(*) {_AWAITED} AND {condition}"
        return int(database.query(self.site.deployment, sql)[0][0])

    def _until(self, what, look):
        def restart_and_look():
            for daemon in self.daemons.values():
                if daemon.process.poll() is not None:
                    daemon.start()
            with contextlib.suppress(*_AWAY, psutil.Error):
                return look()

        return wait_for(what, restart_and_look, pause=0.1)

    def differing(self) -> list[int]:
        """The experiments that do not end with exactly the figures of an undisturbed run."""
        self._until("all work ends", lambda: not self._count("state IN ('queued', 'running')"))
        return [
            experiment
            for experiment, options in self.experiments.items()
            if jobs.figures(
                self._until("results come", lambda e=experiment: self.site.state(e))["results"]
            )
            != jobs.expected(self.table, options)
        ]


@contextlib.contextmanager
def started(
    deployment: Deployment, services: dict[str, Service], table: Path, disk: Path | None = None
) -> Iterator[Stack]:
    with (
        deployment.serve(None, free_port()) as site,
        deployment.start("supervise") as supervisor,
        deployment.start("worker", "--workers=2") as worker,
    ):
        own = {"site": site.daemon, "supervisor": supervisor, "worker": worker}
        yield Stack(site, {name: each.daemon for name, each in services.items()} | own, table, disk)


def at_random(kinds: Sequence[str], count: int, seed: int) -> list[str]:
    """Each kind about equally often."""
    chosen = list(itertools.islice(itertools.cycle(kinds), count))
    random.Random(seed).shuffle(chosen)
    return chosen
