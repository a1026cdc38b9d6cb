"""See what differential privacy costs in accuracy on your data, and which algorithm to use.

The names in `__all__` are the Python interface, and each further task adds a function of its name.
`docs/interfaces.md` describes them.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from dpcomp.errors import InputError
from dpcomp.released import TASK_COMMANDS, command_of, task_of

_FUNCTIONS = {
    **dict.fromkeys(("audit", "benchmark", "inspect", "schema"), "python_calls"),
    **dict.fromkeys(("figure", "latex"), "dashboard.paper.frames"),
    **dict.fromkeys(("ledger", "release"), "releasing.functions"),
}
__all__ = sorted([InputError.__name__, "recommend", *_FUNCTIONS, *TASK_COMMANDS.values()])


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands and workers do not wait for pandas.
    if name in _FUNCTIONS:
        return getattr(import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
    if name.isidentifier() and not name.startswith("_") and not find_spec(f"{__name__}.{name}"):
        from dpcomp import python_calls
        from dpcomp.entry_points import task_names

        if name == "recommend":
            return python_calls.adviser_function()
        if name in map(command_of, task_names()):
            return python_calls.task_function(task_of(name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    from dpcomp.entry_points import task_names

    return sorted({*__all__, *map(command_of, task_names())})
