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

# Waking the referee costs more than a quick trial, so the replies of a long request go in groups.
_SENT_SINGLY, _GROUP_SECONDS = 8, 0.005


class _Workload:
    """Reading the queries takes longer than many a trial, so it waits until they are used."""

    def __init__(self, ends: Message) -> None:
        self._ends = ends

    @functools.cached_property
    def lo(self) -> Any:
        return _fixed(self._ends["lo"], np.int64)

    @functools.cached_property
    def hi(self) -> Any:
        return _fixed(self._ends["hi"], np.int64)

    def __len__(self) -> int:
        return len(self._ends["lo"])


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


def _ranges(run: Callable[..., Any], request: Message) -> Trial:
    x = np.array(request["x"], float).reshape(request["shape"])
    workload = _Workload(request["workload"])

    def trial(rng: np.random.Generator) -> Message:
        estimate = run(x.copy(), workload, request["epsilon"], rng, **request["parameters"])
        if (numbers := _numbers(estimate)).shape != x.shape:
            raise ValueError(f"expected an estimate of shape {x.shape}, not {np.shape(estimate)}")
        return {"estimate": numbers.data.hex()}

    return trial


def _ensembles(run: Callable[..., Any], request: Message) -> Trial:
    attributes = [SimpleNamespace(**each) for each in request["attributes"]]
    table = SimpleNamespace(
        attributes=attributes,
        classes=request["classes"],
        values=_fixed(request["values"], float).reshape(-1, len(attributes)),
        labels=_fixed(request["labels"], np.int64),
    )

    def trial(rng: np.random.Generator) -> Message:
        published = run(table, request["epsilon"], rng, **request["parameters"])
        if not isinstance(published, tuple | list) or len(published) != 2:
            raise TypeError("run must return a pair: the cuts and the counts")
        return {"cuts": [*map(_numbers, published[0])], "counts": _numbers(published[1])}

    return trial


def _resampling(run: Callable[..., Any], request: Message) -> Trial:
    group, spans = np.array(request["group"], float), _fixed(request["spans"], float)
    return lambda rng: {"records": _numbers(run(group.copy(), spans, rng, **request["parameters"]))}


_TASKS = {
    "ranges": (_ranges, ["x", "workload", "epsilon", "rng"]),
    "ensembles": (_ensembles, ["table", "epsilon", "rng"]),
    "resampling": (_resampling, ["group", "spans", "rng"]),
}


def _prepare(run: Callable[..., Any], request: Message) -> Trial:
    prepare, arguments = _TASKS[request["task"]]
    try:
        inspect.signature(run).bind(*arguments, **request["parameters"])
    except TypeError as error:
        expected = ", ".join([*arguments, *request["parameters"]])
        raise TypeError(
            f"{error}: expected run({expected}) for the task {request['task']}. MANIFEST names "
            "the task and the parameters"
        ) from None
    return prepare(run, request)


def _fixed(values: Any, kind: type) -> Any:
    array: Any = np.array(values, kind)
    array.flags.writeable = False
    return array


def _numbers(values: Any) -> Any:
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
    shown = [f for f in frames if f.filename != __file__ and not f.filename.startswith("<")]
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
    run = _load(path)
    _send({"protocol": 1}, replies)
    replies.flush()
    for line in sys.stdin.buffer:
        request = orjson.loads(line)
        trial, flushed = _prepare(run, request), 0.0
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
