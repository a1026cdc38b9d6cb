"""Numba kernels, for the loops that NumPy cannot express."""

import contextlib
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

logger = logging.getLogger(__name__)

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise. Infinities and NaNs keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}
# Compiling is quicker without entry points that nothing calls.
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True}
_kernels: set[object] = set()


class _QuickCache(FunctionCache):
    """Numba's own first imports its whole compiler, which stored machine code does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError):
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def kernel(function: _Function) -> _Function:
    """Compile at the first call, and keep the machine code on disk.

    Numba notices edits only to a kernel's own file, so whatever it calls must be in that file.
    """
    compiled: Any = numba.njit(**_OPTIONS)(function)
    # This fails if neither the installation nor the home folder can be written to.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    _kernels.add(compiled)
    return cast(_Function, compiled)


def subroutine(function: _Function) -> _Function:
    """A function that only kernels call."""
    return cast(_Function, numba.njit(**_NO_WRAPPERS, **_OPTIONS)(function))


class _Announcer(event.Listener):
    """Compiling takes seconds, which must not look like a hang."""

    def on_start(self, compilation: Any) -> None:
        if (compiled := compilation.data["dispatcher"]) in _kernels:
            name = compiled.__name__.strip("_").replace("_", " ")
            logger.warning("Compiling “%s”, this first time only…", name)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
