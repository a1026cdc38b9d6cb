"""Letting a long computation stop between its steps, and go on in another process."""

import base64
import io
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from dpcomp.bench.setting import versions
from dpcomp.export import npy_bytes


class Steps:
    """What a computation's steps have given so far.

    The computation must be repeatable. It starts again from the top, and passes over these steps.
    """

    def __init__(self, stored: bytes = b"", after_step: Callable[[], None] = lambda: None) -> None:
        self._after_step = after_step
        known = json.loads(stored or "{}", object_hook=_read_array)
        # Other software may take other steps.
        self._results: dict[str, Any] = known.get(versions(), {})

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        """`compute` returns JSON values, among which may be arrays."""
        if name not in self._results:
            self._results[name] = compute()
            self._after_step()
        return self._results[name]

    def to_bytes(self) -> bytes:
        return json.dumps({versions(): self._results}, default=_write_array).encode()


def _write_array(array: Any) -> dict[str, str]:
    return {".npy": base64.b64encode(npy_bytes(array)).decode()}


def _read_array(stored: dict[str, Any]) -> Any:
    if ".npy" not in stored:
        return stored
    return np.load(io.BytesIO(base64.b64decode(stored[".npy"])), allow_pickle=False)
