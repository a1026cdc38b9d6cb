"""See what differential privacy costs in accuracy on your data, and which algorithm to use.

The names in `__all__` are the Python interface. `docs/interfaces.md` describes them.
"""

from typing import TYPE_CHECKING, Any

from dpcomp.errors import InputError

if TYPE_CHECKING:
    from dpcomp.jobs.frames import audit, classify, inspect, kde, recommend, run

__all__ = ["InputError", "audit", "classify", "inspect", "kde", "recommend", "run"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands and workers do not wait for pandas.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dpcomp.jobs import frames

    return getattr(frames, name)


def __dir__() -> list[str]:
    return __all__
