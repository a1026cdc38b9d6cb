"""See what differential privacy costs in accuracy on your data, and which algorithm to use.

The names in `__all__` are the Python interface, and each further task adds a function of its name.
`docs/interfaces.md` describes them.
"""

from importlib.util import find_spec
from typing import Any

from dpcomp.errors import InputError
from dpcomp.released import TASK_COMMANDS, command_of, task_of

_OF_EVERY_TASK = ("audit", "inspect", "recommend", "schema")
_OF_RELEASES = ("ledger", "release")
__all__ = sorted([InputError.__name__, *_OF_EVERY_TASK, *_OF_RELEASES, *TASK_COMMANDS.values()])


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands and workers do not wait for pandas.
    if name in _OF_RELEASES:
        from dpcomp.releasing import functions

        return getattr(functions, name)
    if name.isidentifier() and not name.startswith("_") and not find_spec(f"{__name__}.{name}"):
        from dpcomp.entry_points import task_names
        from dpcomp.planning import python_calls

        if name == "recommend":
            return python_calls.adviser_function()
        if name in _OF_EVERY_TASK:
            return getattr(python_calls, name)
        if name in map(command_of, task_names()):
            return python_calls.task_function(task_of(name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    from dpcomp.entry_points import task_names

    return sorted({*__all__, *map(command_of, task_names())})
