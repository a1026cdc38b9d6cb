"""Work that draws no noise is done once, and reused across trials and epsilons."""

import functools
import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
from cachetools import LRUCache

MAX_BYTES = 256 * 2**20
_MAX_RESULTS = 256

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _arrays(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def _size(result: Any) -> int:
    # The cache would refuse a result above its limit. As large as the limit, it is kept alone.
    return min(sum(int(array.nbytes) for array in _arrays(result)), MAX_BYTES)


_results: LRUCache[Hashable, Any] = LRUCache(MAX_BYTES, getsizeof=_size)
_lock = threading.Lock()


def prepared(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Cache by the arguments' content. A result is an array or a tuple of them, made read-only."""

    @functools.wraps(function)
    def cached(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        key = (function, *map(_content, args), *((k, _content(v)) for k, v in kwargs.items()))
        with _lock:
            if key in _results:
                return cast(_Result, _results[key])
        result = function(*args, **kwargs)
        for array in _arrays(result):
            array.flags.writeable = False
        with _lock:
            _results[key] = result
            if len(_results) > _MAX_RESULTS:
                _results.popitem()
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
