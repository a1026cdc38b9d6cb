"""Work that draws no noise is done once, and reused across trials and epsilons."""

import functools
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

MAX_BYTES = 256 * 2**20
_MAX_RESULTS = 256

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_results: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
_lock = threading.Lock()


def prepared(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Cache by the arguments' content. A result is an array or a tuple of them, made read-only."""

    @functools.wraps(function)
    def cached(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        key = (function, *map(_content, args), *((k, _content(v)) for k, v in kwargs.items()))
        with _lock:
            if key in _results:
                _results.move_to_end(key)
                return cast(_Result, _results[key][0])
        result = function(*args, **kwargs)
        _keep(key, result)
        return result

    return cached


def forget() -> None:
    """Start afresh, as a benchmark must."""
    with _lock:
        _results.clear()


def _content(argument: Any) -> Hashable:
    if isinstance(argument, np.ndarray):
        digest = hashlib.sha256(np.ascontiguousarray(argument).data).digest()
        return argument.shape, argument.dtype.str, digest
    return cast(Hashable, getattr(argument, "key", argument))


def _keep(key: Hashable, result: Any) -> None:
    arrays = result if isinstance(result, tuple) else [result]
    for array in arrays:
        array.flags.writeable = False
    with _lock:
        _results[key] = result, sum(array.nbytes for array in arrays)
        while len(_results) > 1 and (
            len(_results) > _MAX_RESULTS or sum(size for _, size in _results.values()) > MAX_BYTES
        ):
            _results.popitem(last=False)
