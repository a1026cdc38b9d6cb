"""Linear algebra whose result does not depend on the number of cores."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

# The limit holds for the whole process, so one thread must not lift it under another.
_lock = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads change how sums round, and an optimiser would turn that into other figures."""
    with _lock, _thread_pools().limit(limits=1):
        yield


@functools.cache
def _thread_pools() -> ThreadpoolController:
    import scipy.optimize  # noqa: F401  Only libraries that are loaded can be limited.

    return ThreadpoolController()
