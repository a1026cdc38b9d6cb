"""Speaks the protocol for a Python file that has `run`.

It is copied beside that file and started in the program's own process, so it imports nothing of
DPComp's.
"""

import copy
import functools
import hashlib
import importlib.util
import inspect
import linecache
import os
import random
import runpy
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
import orjson

Message = dict[str, Any]
Trial = Callable[[Any], Message]

ADAPTER_COPY, NOISE_COPIES = ".dpcomp-adapter.py", ".dpcomp-noise"
NOISE_MODULES = ("noise", "tape")
_NO_FACTS = ("task", "parameters", "seeds", "replay")
# Waking the referee costs more than a quick trial, so the replies of a long request go in groups.
_SENT_SINGLY, _GROUP_SECONDS = 8, 0.005


class _Seed(np.random.bit_generator.ISpawnableSeedSequence):
    """NumPy's own mixing of a seed takes longer than a simple trial, and a hash does as well."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.shake_128(b"%d" % self._seed).digest(size), dtype)

    def spawn(self, n_children: int) -> Any:
        return self._parent.spawn(n_children)

    @functools.cached_property
    def _parent(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self._seed)


def arguments(request: Message) -> Message:
    """What `run` takes before its generator: the request's facts, with lists as arrays."""
    facts = {key: x for key, x in request.items() if key not in _NO_FACTS}
    return {key: np.array(x) if isinstance(x, list) else x for key, x in facts.items()}


def reply(output: Any, request: Message) -> Message:
    return {"output": numbers(output).ravel()}


def _prepare(run: Callable[..., Any], request: Message, adapter: Any) -> Trial:
    given, parameters = adapter.arguments(request), request["parameters"]
    try:
        inspect.signature(run).bind(*given, "rng", **parameters)
    except TypeError as error:
        expected = ", ".join([*given, "rng", *parameters])
        raise TypeError(
            f"{error}: expected run({expected}) for the task {request['task']}. MANIFEST names "
            "the task and the parameters"
        ) from None

    def trial(rng: Any) -> Message:
        fresh = map(copy.copy, given.values())
        return adapter.reply(run(*fresh, rng, **parameters), request)  # type: ignore[no-any-return]

    return trial


def _adapter() -> Any:
    """The task's own `arguments` and `reply` if it has any, or else those above."""
    # An adapter imports this file by its usual name, which would load DPComp.
    host = sys.modules["dpcomp.bench.programs.host"] = sys.modules[__name__]
    path = Path(__file__).with_name(ADAPTER_COPY)
    return SimpleNamespace(**runpy.run_path(str(path))) if path.exists() else host


def _noise_modules() -> list[Any]:
    """Those beside a traced program, under their usual names."""
    folder = Path(__file__).with_name(NOISE_COPIES)
    names = NOISE_MODULES if folder.exists() else ()
    return [_import(f"dpcomp.privacy.{name}", folder / f"{name}.py") for name in names]


def _trace(tape: Any, rename: Callable[[str], str]) -> Message:
    steps = []
    for step in tape.steps:
        is_scale = step.kind not in ("choice", "point") and step.frame.ndim
        frame = np.broadcast_to(step.frame, step.values.shape) if is_scale else step.frame
        arrays = {"values": step.values, "frame": frame, "result": step.result}
        number, _, file = step.line.partition(" of ")
        line = f"{number} of {rename(str(Path(file).resolve()))}"
        hexes = {name: numbers(each).data.hex() for name, each in arrays.items()}
        steps.append({"kind": step.kind, "line": line, **hexes})
    return {"steps": steps}


def fixed(values: Any, kind: type) -> Any:
    array: Any = np.array(values, kind)
    array.flags.writeable = False
    return array


def numbers(values: Any) -> Any:
    if values is None:
        raise TypeError("run returned None, where an array of numbers was expected")
    return np.ascontiguousarray(values, "<f8")


def _import(name: str, path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader, f"{path.name} is not a .py file"
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))
    module = _import(path.stem, path)
    if not callable(getattr(module, "run", None)):
        raise NameError("the file must define a function named run")
    return module.run


def _as_shown(filename: str, path: Path, shown_name: str) -> str:
    """A lone file runs under a fixed name, lest its own should hide a module such as `random`."""
    return shown_name if filename == str(path) else filename.removeprefix(f"{Path.cwd()}/")


def _report(error: Exception, rename: Callable[[str], str]) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = (Path(__file__).name, ADAPTER_COPY)
    shown = [f for f in frames if not (f.filename.endswith(ours) or f.filename.startswith("<"))]
    shown = [frame for frame in shown if NOISE_COPIES not in frame.filename]
    own = [frame for frame in shown if rename(frame.filename) != frame.filename]
    for frame in own:
        frame.filename = rename(frame.filename)
    if isinstance(error, SyntaxError) and error.filename:
        error.filename = rename(error.filename)
    lines = [*traceback.format_list(shown), *traceback.format_exception_only(error)]
    print("".join(lines).replace(f"{Path.cwd()}/", ""), end="", file=sys.stderr, flush=True)
    place = f" (line {own[-1].lineno} of {Path(own[-1].filename).name})" if own else ""
    return f"{type(error).__name__}: {error}{place}".encode(errors="replace").decode()


def _rename_in_warnings(rename: Callable[[str], str]) -> None:
    usual = warnings.formatwarning

    def renamed(message: Any, category: Any, filename: str, lineno: int, line: Any = None) -> str:
        source = line or linecache.getline(filename, lineno)
        return usual(message, category, rename(filename), lineno, source)

    warnings.formatwarning = renamed


def _serve(path: Path, replies: BinaryIO, rename: Callable[[str], str]) -> None:
    noise, tape = _noise_modules() or (None, None)
    adapter, run = _adapter(), _load(path)
    _send({"protocol": 1}, replies)
    replies.flush()

    def source(request: Message, number: int) -> Any:
        seed = request["seeds"][number]
        # For code that draws from the global generators, and should still repeat.
        np.random.seed(seed % 2**32)  # noqa: NPY002
        random.seed(seed)
        if tape and "replay" in request:
            return tape.Tape(seed, request["replay"][number])
        rng = np.random.Generator(np.random.PCG64(_Seed(seed)))  # type: ignore[arg-type]
        return noise.Stream(rng) if noise else rng

    requests = map(orjson.loads, sys.stdin.buffer)
    for request in requests:
        trial, flushed = _prepare(run, request, adapter), 0.0
        sources = (source(request, number) for number in range(len(request["seeds"])))
        is_traced = tape and "replay" in request
        if hasattr(adapter, "take_turns"):
            kept = list(sources)
            for reply, is_last in adapter.take_turns([*map(trial, kept)], request, requests):
                if is_traced and is_last:
                    reply["traces"] = [_trace(each, rename) for each in kept]
                _send(reply, replies)
                replies.flush()
            continue
        for number, rng in enumerate(sources):
            _send(trial(rng) | (_trace(rng, rename) if is_traced else {}), replies)
            if number < _SENT_SINGLY or time.monotonic() > flushed + _GROUP_SECONDS:
                replies.flush()
                flushed = time.monotonic()
        replies.flush()


def _send(message: Message, replies: BinaryIO) -> None:
    replies.write(orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")


def main(path: Path, shown_name: str) -> None:
    rename = functools.partial(_as_shown, path=path, shown_name=shown_name)
    _rename_in_warnings(rename)
    with os.fdopen(os.dup(1), "wb", buffering=2**17) as replies:
        # What the file prints goes to the log, and cannot be mistaken for a reply.
        os.dup2(2, 1)
        try:
            _serve(path, replies, rename)
        except Exception as error:
            _send({"error": _report(error, rename)}, replies)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
