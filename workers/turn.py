"""A worker's turn at a batch that goes in steps."""

import time

from dpcomp.bench.steps import Steps
from dpcomp.experiments import queue
from dpcomp.experiments.models import Batch

_LOOK_SECONDS = 0.5


class TurnEnded(BaseException):
    """The batch goes back to the queue. No handler of an algorithm's errors may catch this."""


class Turn:
    def __init__(self, claim: queue.Claim, least_seconds: float) -> None:
        """After `least_seconds` of new work, the steps are stored and others may go first."""
        (self._batch,) = claim.batches
        self._lane, self._least_seconds = claim.lane, least_seconds
        self.held = Batch.objects.filter(pk=self._batch.pk, lease=claim.lease)
        stored = self.held.values_list("steps", flat=True).first()
        self.steps = Steps(bytes(stored or b""), self._after_step)
        self._stored = self._looked = time.monotonic()

    def is_time_to_report(self) -> bool:
        """Call it often. Background work gives way here, and loses its unfinished step."""
        if time.monotonic() < self._looked + _LOOK_SECONDS:
            return False
        self._looked = time.monotonic()
        following = not self._batch.owner_id and queue.next_in(self._lane)
        if not self.held.exists() or (following and following.owner_id):
            raise TurnEnded
        return True

    def _after_step(self) -> None:
        if time.monotonic() < self._stored + self._least_seconds:
            return
        # Only crashes with no progress between them count against it.
        if not self.held.update(steps=self.steps.to_bytes(), crashes=0) or self._is_awaited():
            raise TurnEnded
        self._stored = time.monotonic()

    def _is_awaited(self) -> bool:
        """Whether other work waits for this worker, and would not come after this batch."""
        own, following = self._batch, queue.next_in(self._lane)
        if not following or (own.owner_id and not following.owner_id):
            return False
        return following.owner_id != own.owner_id or following.wave < own.wave
