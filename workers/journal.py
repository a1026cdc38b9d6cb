"""What a running review tells its page: the stage, how far it is, and the program's log."""

import time
from collections.abc import Callable
from typing import Any

from dpcomp.bench.setting import LimitError, TrialError
from dpcomp.experiments import reviews
from dpcomp.experiments.models import Review

STAGE_SECONDS = 1800
_KEPT_CHARACTERS = 8_000
_GAP = "\n[… the middle of the log is left out …]\n"
_SAVE_SECONDS = 0.5
_TURN_SECONDS = 0.25


class Journal:
    """`note` and `advance` raise TrialError when the review must stop."""

    def __init__(self, review: Review, give_way: Callable[[], object]) -> None:
        self._review, self._give_way = review, give_way
        self._log = ""
        self._started = self._saved = self._resumed = time.monotonic()

    def begin(self, stage: Review.Stage) -> None:
        self._review.stage, self._review.progress, self._log = stage, 0, ""
        self._started = time.monotonic()
        self._save()

    def end(self, outcome: str) -> None:
        self._review.journal[self._review.stage] = self._entry() | {"outcome": outcome}

    def skip(self, stage: Review.Stage, why: str) -> None:
        self._review.journal[stage] = {"outcome": why}

    def note(self, text: str) -> None:
        # PostgreSQL cannot store a null character.
        self._log += text.replace("\0", "")
        if len(self._log) > 2 * _KEPT_CHARACTERS + len(_GAP):
            self._log = self._log[:_KEPT_CHARACTERS] + _GAP + self._log[-_KEPT_CHARACTERS:]
        self._keep_up()

    def advance(self, share: float) -> None:
        """Between trials, where other work may have its turn. That time is not the stage's."""
        self._review.progress = share
        self._keep_up()
        if (paused := time.monotonic()) > self._resumed + _TURN_SECONDS:
            self._give_way()
            self._resumed = time.monotonic()
            self._started += self._resumed - paused

    def stored(self) -> dict[str, Any]:
        names = ("stage", "progress", "journal", "audit", "results")
        return {name: getattr(self._review, name) for name in names}

    def _entry(self) -> dict[str, Any]:
        return {"log": self._log, "seconds": round(time.monotonic() - self._started, 1)}

    def _keep_up(self) -> None:
        is_late = time.monotonic() > self._started + STAGE_SECONDS
        if is_late and not self._review.contestant.is_built_in:
            raise LimitError(f"it was stopped at the limit of {STAGE_SECONDS} s for a stage")
        if time.monotonic() > self._saved + _SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        self._review.journal[self._review.stage] = self._entry()
        self._saved = time.monotonic()
        if not reviews.store(self._review, **self.stored()):
            raise TrialError("it was withdrawn, or handed to another worker")
