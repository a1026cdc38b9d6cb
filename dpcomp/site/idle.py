"""Letting background work in the site's own process give way to its visitors."""

import time
from typing import Any

from django.core.signals import request_finished, request_started

_QUIET_SECONDS = 2
_PATIENCE_SECONDS = 30


class IdleWatcher:
    def __init__(self) -> None:
        self._note_request()
        request_started.connect(self._note_request)
        request_finished.connect(self._note_request)

    def _note_request(self, **_: Any) -> None:
        self._last_request = time.monotonic()

    def wait_until_idle(self) -> None:
        """Until no request has come or gone for a moment. A busy site does not wait for ever."""
        latest = time.monotonic() + _PATIENCE_SECONDS
        while (left := min(self._last_request + _QUIET_SECONDS, latest) - time.monotonic()) > 0:
            time.sleep(left)
