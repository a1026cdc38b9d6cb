"""JSON lines to and from one launch of a program, within the limits on time, memory and output."""

import codecs
import contextlib
import os
import selectors
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import orjson

from dpcomp.bench.programs.launchers import MIB, Launcher
from dpcomp.bench.programs.manifest import PROTOCOL
from dpcomp.bench.programs.package import Package
from dpcomp.bench.programs.process import PIPE_BYTES, ProcessTree
from dpcomp.bench.setting import LaunchError, LimitError, TrialError
from dpcomp.errors import InputError, printable

LOG_BYTES_PER_TRIAL = MIB
_CHUNK_BYTES = 2**16
_GREETING_BYTES = 2**16
_MAX_ERROR = 300
_PULSE_SECONDS = 0.1

Message = dict[str, Any]


class Conversation:
    """After any error it is out of step, and must be closed.

    `log` is also called, with no text, while the program is silent. It may raise to stop the wait.
    """

    def __init__(self, package: Package, launcher: Launcher, log: Callable[[str], object]) -> None:
        try:
            self.tree = ProcessTree(package, launcher)
        except (OSError, InputError) as error:
            raise LaunchError(f"it could not be started: {error}") from error
        self._launcher, self._log = launcher, log
        self._flushes_itself = not package.manifest.python
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._selector = selectors.DefaultSelector()
        self._selector.register(self.tree.output, selectors.EVENT_READ)
        self._selector.register(self.tree.log, selectors.EVENT_READ)
        self._unsent = memoryview(b"")
        self._partial = bytearray()
        self._lines: deque[bytearray] = deque()
        self._logged = 0
        self._excess_memory = 0

    def await_greeting(self) -> None:
        greeting = self._receive("while starting", _GREETING_BYTES)
        if greeting.get("protocol") != PROTOCOL:
            raise TrialError(f'its first message must be {{"protocol": {PROTOCOL}}}')
        self.tree.find_members()

    def ask(self, request: Message, most_bytes: int) -> Iterator[Message]:
        """One reply for each of the request's seeds."""
        if self._lines:
            raise TrialError("it sent more replies than it was given seeds")
        self._send(request)
        trials = range(1, len(request["seeds"]) + 1)
        return (self._receive(f"in trial {trial}", most_bytes) for trial in trials)

    def take_turn(self, request: Message, most_bytes: int, when: str) -> Message:
        """One reply for all trials."""
        if self._lines:
            raise TrialError(f"it sent a reply too many, before its request {when}")
        self._send(request)
        return self._receive(when, most_bytes)

    def _send(self, request: Message) -> None:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        if not self._unsent:
            self._selector.register(self.tree.input, selectors.EVENT_WRITE)
        self._unsent = memoryview(bytes(self._unsent) + orjson.dumps(request, option=options))

    def check_memory(self) -> None:
        """Safe to call from another thread. The system limits each process, but not their sum."""
        if limit := self._launcher.memory_bytes:
            self.tree.find_members()
            if (used := self.tree.memory_bytes()) > limit:
                self._excess_memory = used
                self.tree.kill()

    def close(self) -> None:
        self._selector.close()
        self.tree.close()

    def _receive(self, when: str, most_bytes: int) -> Message:
        started, self._logged = time.monotonic(), 0
        while not self._lines:
            elapsed = time.monotonic() - started
            if elapsed >= self._launcher.seconds:
                hint = ". If it did write one, it must flush its output" * self._flushes_itself
                raise LimitError(
                    f"it sent no line {when}, and was stopped after {elapsed:.1f} s "
                    f"(the limit is {self._launcher.seconds:g} s){hint}"
                )
            if not (events := self._selector.select(_PULSE_SECONDS)):
                self._log("")
            for ready, _ in events:
                if ready.fd == self.tree.input:
                    self._write()
                elif ready.fd == self.tree.log:
                    self._read_log()
                elif not self._read_output():
                    self._explain_ending(when)
            if len(self._lines[0] if self._lines else self._partial) > most_bytes:
                raise LimitError(f"its reply {when} is past the limit of {most_bytes:,} bytes")
            if self._logged > LOG_BYTES_PER_TRIAL:
                limit = f"{LOG_BYTES_PER_TRIAL // MIB} MiB"
                raise LimitError(f"its log {when} is past the limit of {limit}")
        return self._parse(self._lines.popleft(), when)

    def _parse(self, line: bytearray, when: str) -> Message:
        try:
            message: Message = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            near = line[max(0, error.pos - 20) : error.pos + 20].decode(errors="replace")
            raise TrialError(
                f"expected one line of JSON with finite numbers {when}, but got {near!r}"
            ) from None
        if "error" in message:
            self._read_log()
            reason = printable(str(message["error"]))
            raise TrialError(f"{reason[:_MAX_ERROR]}, {when}")
        return message

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self.tree.input, self._unsent) :]
        except BrokenPipeError:
            self._unsent = memoryview(b"")
        if not self._unsent:
            self._selector.unregister(self.tree.input)

    def _read_output(self) -> bool:
        """Returns whether it is still open. A line that is no JSON object goes to the log."""
        chunk = os.read(self.tree.output, PIPE_BYTES)
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._partial = self._partial + end, bytearray()
            if line.lstrip().startswith(b"{"):
                self._lines.append(line)
            else:
                self._note(line + b"\n")
        self._partial += rest
        return bool(chunk)

    def _read_log(self) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if chunk := os.read(self.tree.log, _CHUNK_BYTES):
                self._note(chunk)
            else:
                self._selector.unregister(self.tree.log)

    def _note(self, text: bytes | bytearray) -> None:
        self._logged += len(text)
        self._log(self._decoder.decode(text))

    def _explain_ending(self, when: str) -> NoReturn:
        status = self.tree.exit_status(patience=1)
        self._read_log()
        self._note(self._partial[:_CHUNK_BYTES])
        if self._excess_memory and (limit := self._launcher.memory_bytes):
            raise LimitError(
                f"it held {self._excess_memory // MIB:,} MiB of memory {when}, and was stopped "
                f"(the limit is {limit // MIB:,} MiB)"
            )
        raise TrialError(f"it {_ending(status)} {when}")


def _ending(status: int | None) -> str:
    if status is None:
        return "closed its output"
    # Bubblewrap reports a signal as a shell does.
    number = -status if status < 0 else status - 128
    if number in signal.valid_signals():
        return f"was ended by signal {number} ({signal.strsignal(number)})"
    cause = " (a command was not found, or a script has Windows line ends)" * (status == 127)
    return f"ended with status {status}{cause}"
