"""Speaks the protocol for a Python file that has `run`.

It is copied beside that file and started in the program's own process, so it imports nothing of
DPComp's.
"""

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
Trial = Callable[[np.random.Generator], Message]

ADAPTER_COPY = ".dpcomp-adapter.py"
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
    facts = {key: x for key, x in request.items() if key not in ("task", "parameters", "seeds")}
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

    def trial(rng: np.random.Generator) -> Message:
        fresh = (x.copy() if isinstance(x, np.ndarray) else x for x in given.values())
        return adapter.reply(run(*fresh, rng, **parameters), request)  # type: ignore[no-any-return]

    return trial


def _adapter() -> Any:
    """The task's own `arguments` and `reply` if it has any, or else those above."""
    # An adapter imports this file by its usual name, which would load DPComp.
    host = sys.modules["dpcomp.bench.programs.host"] = sys.modules[__name__]
    path = Path(__file__).with_name(ADAPTER_COPY)
    return SimpleNamespace(**runpy.run_path(str(path))) if path.exists() else host


def fixed(values: Any, kind: type) -> Any:
    array: Any = np.array(values, kind)
    array.flags.writeable = False
    return array


def numbers(values: Any) -> Any:
    if values is None:
        raise TypeError("run returned None, where an array of numbers was expected")
    return np.ascontiguousarray(values, "<f8")


def _load(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader, f"{path.name} is not a .py file"
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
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


def _serve(path: Path, replies: BinaryIO) -> None:
    adapter, run = _adapter(), _load(path)
    _send({"protocol": 1}, replies)
    replies.flush()
    for line in sys.stdin.buffer:
        request = orjson.loads(line)
        trial, flushed = _prepare(run, request, adapter), 0.0
        for number, seed in enumerate(request["seeds"]):
            # For code that draws from the global generators, and should still repeat.
            np.random.seed(seed % 2**32)  # noqa: NPY002
            random.seed(seed)
            bits = np.random.PCG64(_Seed(seed))  # type: ignore[arg-type]
            _send(trial(np.random.Generator(bits)), replies)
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
            _serve(path, replies)
        except Exception as error:
            _send({"error": _report(error, rename)}, replies)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
