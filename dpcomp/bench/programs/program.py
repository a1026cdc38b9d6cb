"""A program that is launched when it is first asked, and ended when it has been idle."""

import atexit
import functools
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from dpcomp.bench import clock
from dpcomp.bench.programs.conversation import Conversation, Message
from dpcomp.bench.programs.launchers import Launcher, PlainProcess
from dpcomp.bench.programs.package import Package

Reply = TypeVar("Reply")

_IDLE_SECONDS = 5
_WATCH_SECONDS = 0.1


@dataclass(unsafe_hash=True)
class Program:
    """Two copies of a file are one program, which a plan runs once."""

    package: Package = field(repr=False)
    launcher: Launcher
    log: Callable[[str], object] = field(compare=False)

    def __post_init__(self) -> None:
        self.manifest = self.package.manifest
        self._conversation: Conversation | None = None
        self._last_used = 0.0
        self._lock = threading.RLock()

    def ask(
        self, request: Message, most_bytes: int, read: Callable[[Message], Reply]
    ) -> list[Reply]:
        """`read` of each seed's reply. Trials are charged its time, but not its launch."""
        request = {"task": self.manifest.task, **request}
        return self._converse(lambda talk: [*map(read, talk.ask(request, most_bytes))])

    def ask_in_turns(
        self, requests: Sequence[Message], most_bytes: int, read: Callable[[Message], Reply]
    ) -> list[Reply]:
        """`read` of each request's one reply. The next is sent only then."""
        turns = enumerate(({"task": self.manifest.task, **each} for each in requests), 1)
        return self._converse(
            lambda talk: [
                read(talk.take_turn(each, most_bytes, f"at step {n}")) for n, each in turns
            ]
        )

    def _converse(self, exchange: Callable[[Conversation], list[Reply]]) -> list[Reply]:
        with self._lock:
            try:
                conversation = self._conversation or self._launch()
                before = conversation.tree.cpu_seconds()
                replies = exchange(conversation)
                clock.charge(max(0.0, conversation.tree.cpu_seconds() - before))
            except BaseException:
                self.close()
                raise
            self._last_used = time.monotonic()
            return replies

    def close(self) -> None:
        with self._lock:
            if conversation := self._conversation:
                self._conversation = None
                atexit.unregister(self.close)
                conversation.close()

    def _launch(self) -> Conversation:
        conversation = self._conversation = Conversation(self.package, self.launcher, self.log)
        atexit.register(self.close)
        threading.Thread(target=self._watch, args=[conversation], daemon=True).start()
        conversation.await_greeting()
        return conversation

    def _watch(self, conversation: Conversation) -> None:
        while self._conversation is conversation:
            conversation.check_memory()
            if self._lock.acquire(blocking=False):
                if time.monotonic() > self._last_used + _IDLE_SECONDS:
                    self.close()
                self._lock.release()
            time.sleep(_WATCH_SECONDS)


class _OwnProgram(Program):
    def __reduce__(self) -> tuple[Any, ...]:
        # Each process of a parallel run launches it once.
        return own_program, (self.package,)


def own_program(package: Package) -> Program:
    """The user's own code, on their own machine. Its log goes to standard error."""
    return _own_program(package, package.shown_name)


@functools.lru_cache(maxsize=64)
def _own_program(package: Package, shown_name: str) -> Program:
    """`shown_name` keeps a renamed file from reporting under its earlier name."""
    launcher = PlainProcess(is_on_site=False)
    launcher.environment_for(package.manifest.packages)
    return _OwnProgram(package, launcher, lambda text: sys.stderr.write(text))
