"""What a running review tells its page: the stage, how far it is, and the program's log."""

import time
from typing import Any

from dpcomp.bench.setting import LimitError, versions
from dpcomp.experiments import reviews
from dpcomp.experiments.models import Review
from dpcomp.workers.turn import Turn

_KEPT_CHARACTERS = 8_000
_GAP = "\n[… the middle of the log is left out …]\n"


class Journal:
    """`note` and `advance` raise when the review must stop or give way."""

    def __init__(self, review: Review, turn: Turn) -> None:
        self._review, self._turn = review, turn
        self._log, self._started = "", time.monotonic()

    def begin(self, stage: Review.Stage) -> None:
        """Or go on with it."""
        earlier = self._review.journal.get(stage, {})
        self._review.stage, self._review.progress, self._log = stage, 0, earlier.get("log", "")
        self._started = time.monotonic() - earlier.get("seconds", 0)
        self._save()

    def has_ended(self, stage: Review.Stage) -> bool:
        return "outcome" in self._review.journal.get(stage, {})

    def end(self, outcome: str) -> None:
        self._review.journal[self._review.stage] = self._entry() | {"outcome": outcome}

    def skip(self, stage: Review.Stage, why: str) -> None:
        self._review.journal[stage] = {"outcome": why}

    def note(self, text: str) -> None:
        # PostgreSQL cannot store a null character.
        self._log += text.replace("\0", "")
        if len(self._log) > 2 * _KEPT_CHARACTERS + len(_GAP):
            self._log = self._log[:_KEPT_CHARACTERS] + _GAP + self._log[-_KEPT_CHARACTERS:]
        self.advance(self._review.progress)

    def advance(self, share: float) -> None:
        self._review.progress = share
        is_late = time.monotonic() > self._started + reviews.STAGE_SECONDS
        if is_late and not self._review.contestant.is_built_in:
            limit = reviews.STAGE_SECONDS
            raise LimitError(f"it was stopped at the limit of {limit} s for a stage")
        if self._turn.is_time_to_report():
            self._save()

    def store(self, status: str = Review.Status.RUNNING, reason: str = "") -> None:
        """Nothing is stored once the review was withdrawn, or its lease was lost."""
        names = ("stage", "progress", "journal", "audit")
        Review.objects.filter(batch__in=self._turn.held, status__in=Review.LIVE).update(
            **{name: getattr(self._review, name) for name in names},
            status=status,
            reason=reason,
            versions=versions(),
        )

    def _entry(self) -> dict[str, Any]:
        return {"log": self._log, "seconds": round(time.monotonic() - self._started, 1)}

    def _save(self) -> None:
        self._review.journal[self._review.stage] = self._entry()
        self.store()
