"""Watching a host's busy workers from outside, where no algorithm can keep it from acting."""

import contextlib
import logging
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import psutil
from django.conf import settings
from django.db import transaction
from django.db.models import Max

from dpcomp.experiments import leases, queue, recovery
from dpcomp.experiments.models import Batch, Lease

logger = logging.getLogger(__name__)

# A worker whose work was cancelled ends a quick batch by itself, and keeps what it has prepared.
_GRACE_SECONDS = 1.5
# Time is counted on the processor, but a worker that only sleeps must end too.
_SLOWEST_SHARE = 0.1
# The time limit of work that goes in steps, in trials.
_TRIALS_IN_A_TURN = 10
# An account that has held several workers for this long gives one up to someone who has none.
_HOLDING_SECONDS = 5


@dataclass
class _Watched:
    worker: psutil.Process
    first_cpu: float
    first_seen: float
    last_wanted: float


class Watchdog:
    def __init__(self) -> None:
        self._watched: dict[int, _Watched] = {}

    def look(self, pool: int, parents: Collection[int]) -> Counter[str]:
        """`parents` are the processes whose children work. Returns how many are busy, by lane."""
        held = Lease.objects.filter(pool=pool).annotate(runs=Max("batches__runs"))
        found = list(held.values_list("pk", "process", "lane", "runs"))
        self._watched = {pk: self._watched[pk] for pk, *_ in found if pk in self._watched}
        for lease, process, _, runs in found:
            try:
                self._check(lease, process, runs, parents)
            except psutil.Error:
                logger.warning("A worker ended in the midst of its work.")
                recovery.release(Lease.objects.filter(pk=lease), crashed=True)
        return Counter(lane for _, _, lane, _ in found)

    def make_room(self, lane: str) -> None:
        """For a full lane. The batch that started last is stopped, and later starts again."""
        since = time.monotonic() - _HOLDING_SECONDS
        if len(old := [pk for pk, each in self._watched.items() if each.first_seen < since]) < 2:
            return
        held = Batch.objects.filter(lease__in=list(self._watched), lease__lane=lane)
        owners = dict(held.values_list("lease", "owner"))
        holding = Counter(owners[lease] for lease in old if lease in owners)
        spare = [lease for lease in old if lease in owners and holding[owners[lease]] > 1]
        if spare and (set(queue.waiting_owners(lane)) - set(owners.values())):
            logger.info("Stopping a worker, so that another account gets one.")
            _kill(self._watched[max(spare)].worker)
            recovery.release(Lease.objects.filter(pk=max(spare)), crashed=False)

    def _check(self, lease: int, process: int, runs: int | None, parents: Collection[int]) -> None:
        now = time.monotonic()
        if lease not in self._watched:
            worker = psutil.Process(process)
            self._watched[lease] = _Watched(worker, _cpu_seconds(worker), now, now)
        watched = self._watched[lease]
        worker = watched.worker
        if worker.status() == psutil.STATUS_ZOMBIE or worker.ppid() not in parents:
            raise psutil.NoSuchProcess(process)
        if runs is None:
            if now > watched.last_wanted + _GRACE_SECONDS and leases.end(lease):
                logger.info("Stopping a worker whose work is no longer wanted.")
                _kill(worker)
            return
        watched.last_wanted = now
        spent = max(
            _cpu_seconds(worker) - watched.first_cpu, _SLOWEST_SHARE * (now - watched.first_seen)
        )
        if spent > settings.BUILT_IN_SECONDS * (runs or _TRIALS_IN_A_TURN):
            _kill(worker)
            _blame(lease)


def _cpu_seconds(worker: psutil.Process) -> float:
    return float(sum(worker.cpu_times()[:2]))


def _kill(worker: psutil.Process) -> None:
    """Celery starts another. Results are stored in transactions, so none is half written."""
    for each in [worker, *worker.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.kill()


@transaction.atomic
def _blame(lease: int) -> None:
    """Of several batches, none is known to be the slow one. Each runs alone next time."""
    held = Batch.objects.filter(lease=lease)
    if len(batches := list(held.select_related("setting"))) == 1:
        trials, unit = (1, "trial") if batches[0].setting else (_TRIALS_IN_A_TURN, "step")
        why = (
            f"it was stopped at the limit of {trials * settings.BUILT_IN_SECONDS:g} s for a {unit}"
        )
        logger.warning("The %s failed: %s.", batches[0], why)
        queue.fail(held, why)
        queue.fail(queue.waiting_like(batches[0]), why)
    recovery.release(Lease.objects.filter(pk=lease), crashed=True)
