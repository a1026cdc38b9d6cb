"""Linear algebra whose result does not depend on the number of cores."""

import functools
import importlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

# The limit holds for the whole process, so one thread must not lift it under another.
_lock = threading.RLock()


@contextmanager
def one_thread(module: str = "scipy.optimize") -> Iterator[None]:
    """Threads change how sums round, and an optimiser would turn that into other figures.

    Only libraries that are loaded can be limited, so `module` names the one that will be used.
    """
    with _lock, _thread_pools(module).limit(limits=1):
        yield


@functools.cache
def _thread_pools(module: str) -> ThreadpoolController:
    importlib.import_module(module)
    return ThreadpoolController()
