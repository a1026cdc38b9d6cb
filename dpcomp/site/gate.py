"""Turns for costly requests, so that they leave threads, memory and a core to all others."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cachetools import TTLCache

# An account earns a second of processor time in every five, and may be six seconds in debt.
_SECONDS_TO_REPAY_ONE = 5
_ALLOWED_DEBT_SECONDS = 6
_LONGEST_REPAYMENT_SECONDS = 120


class BusyError(Exception):
    """No turn came soon enough."""


@dataclass
class Lane:
    """First come, first served, but a visitor has one turn at a time."""

    turns: int
    places: int
    """For requests that run or wait. Each holds a thread."""
    places_each: int
    _queue: dict[object, str] = field(default_factory=dict)
    _changed: threading.Condition = field(default_factory=threading.Condition)

    @contextmanager
    def turn(self, visitor: str, patience: float) -> Iterator[None]:
        ticket = object()
        try:
            with self._changed:
                present = list(self._queue.values())
                if len(present) >= self.places or present.count(visitor) >= self.places_each:
                    raise BusyError
                self._queue[ticket] = visitor
                if not self._changed.wait_for(lambda: ticket in self._served(), patience):
                    raise BusyError
            yield
        finally:
            with self._changed:
                if self._queue.pop(ticket, None):
                    self._changed.notify_all()

    def _served(self) -> list[object]:
        first: dict[str, object] = {}
        for ticket, visitor in self._queue.items():
            first.setdefault(visitor, ticket)
        return list(first.values())[: self.turns]


class Gate:
    """Accounts that have asked for little have a lane that nobody else can fill."""

    def __init__(self) -> None:
        self.reserved = Lane(turns=2, places=14, places_each=10)
        self.shared = Lane(turns=1, places=5, places_each=3)
        self._repaid_at: TTLCache[str, float] = TTLCache(100_000, _LONGEST_REPAYMENT_SECONDS)
        self._lock = threading.Lock()

    @property
    def places(self) -> int:
        return self.reserved.places + self.shared.places

    @contextmanager
    def turn(self, visitor: str, *, is_account: bool, patience: float) -> Iterator[None]:
        is_modest = is_account and self.charge(visitor, 0) <= _ALLOWED_DEBT_SECONDS
        with (self.reserved if is_modest else self.shared).turn(visitor, patience):
            start = time.thread_time()
            try:
                yield
            finally:
                self.charge(visitor, time.thread_time() - start)

    def charge(self, visitor: str, seconds: float) -> float:
        """Add to a visitor's debt of processor time, and return it."""
        with self._lock:
            now = time.monotonic()
            left = max(self._repaid_at.get(visitor, now) - now, 0) + _SECONDS_TO_REPAY_ONE * seconds
            self._repaid_at[visitor] = now + min(left, _LONGEST_REPAYMENT_SECONDS)
        return left / _SECONDS_TO_REPAY_ONE


gate = Gate()
