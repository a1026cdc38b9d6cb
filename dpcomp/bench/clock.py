"""The processor time of this thread, with what other processes spent on its behalf."""

import threading
import time

_elsewhere = threading.local()


def cpu_seconds() -> float:
    return time.thread_time() + float(getattr(_elsewhere, "seconds", 0))


def charge(seconds: float) -> None:
    _elsewhere.seconds = getattr(_elsewhere, "seconds", 0) + seconds
