"""Starting processes, waiting for them, and leaving none behind."""

import contextlib
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import psutil

# Only a hang should reach this, however busy the machine is.
PATIENCE_SECONDS = 180

T = TypeVar("T")


def wait_for(what: str, look: Callable[[], T | None], pause: float = 0.05) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting until {what}.")
        time.sleep(pause)
    return found


def is_alive(process: psutil.Process) -> bool:
    """In a container without an init process, an ended orphan stays as a zombie."""
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


class Daemon:
    """A command in a process group of its own, as a terminal would start it."""

    def __init__(self, command: Sequence[str | Path], log: Path, **options: Any) -> None:
        self.log, self._command, self._options = log, command, options
        log.write_text("")
        self.start()

    def start(self) -> None:
        with self.log.open("a") as output:
            self.process = psutil.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self._options,
            )

    def family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def wait_for(self, what: str, look: Callable[[], T | None], pause: float = 0.05) -> T:
        def look_while_alive() -> T | None:
            if self.process.poll() is not None:
                raise RuntimeError(f"The process ended before {what}.")
            return look()

        return wait_for(what, look_while_alive, pause)

    def stop(self) -> None:
        if self.process.poll() is not None:
            return
        family = self.family()
        self.process.terminate()
        with contextlib.suppress(psutil.TimeoutExpired):
            self.process.wait(20)
        kill_all(family)


def kill_all(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def running(command: Sequence[str | Path], log: Path, **options: Any) -> Iterator[Daemon]:
    daemon = Daemon(command, log, **options)
    try:
        yield daemon
    except Exception as error:
        error.add_note(f"{log.name}:\n{log.read_text()}")
        raise
    finally:
        daemon.stop()
