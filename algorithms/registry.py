"""Finding algorithms, and naming them as users do: `partition:width=4`."""

import functools
import importlib.util
import itertools
import pkgutil
import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from typing import Any

from dpcomp.algorithms.base import Algorithm
from dpcomp.entry_points import load_or_report
from dpcomp.errors import InputError
from dpcomp.spelling import option_text

# The plus of 1e+3 belongs to its number.
_BETWEEN_VALUES = re.compile(r"(?<=[^+])(?<![\d.]e)\+")
FUNCTIONS: ContextVar[Mapping[str, Any]] = ContextVar("functions")
"""During a call from Python: the packages that were made of its functions, by name."""


@functools.cache
def installed(task: str) -> dict[str, type[Algorithm]]:
    """A task's algorithms by name: one package of built-ins, and other packages' entry points."""
    entries = entry_points(group=f"dpcomp.algorithms.{task}")
    plugged = filter(None, (load_or_report(entry, _is_named_algorithm) for entry in entries))
    found = {algorithm.name: algorithm for algorithm in [*plugged, *_built_in(task)]}
    return dict(sorted(found.items()))


def _is_named_algorithm(member: object) -> bool:
    return isinstance(member, type) and issubclass(member, Algorithm) and hasattr(member, "name")


def _built_in(task: str) -> Iterator[type[Algorithm]]:
    package = f"{__package__}.{task}"
    if not importlib.util.find_spec(package):
        return
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        for member in vars(importlib.import_module(f"{package}.{module.name}")).values():
            is_own = _is_named_algorithm(member) and member.__module__.startswith(f"{package}.")
            if is_own and "name" in vars(member):
                yield member


@functools.cache
def libraries() -> dict[str, Path]:
    """The bundled programs that run other projects' algorithms, by name."""
    folder = Path(str(files("dpcomp"))) / "bundled" / "programs" / "libraries"
    return {path.stem.replace("_", "-"): path for path in sorted(folder.glob("*.py"))}


def is_program(name: str) -> bool:
    """Whether a name means a file, a folder, a library or a function, not a built-in."""
    if name in FUNCTIONS.get({}) or name.lower() in libraries():
        return True
    return "/" in name or name.lower().endswith((".py", ".zip", ".tar", ".gz", ".tgz"))


def _folded(text: str) -> str:
    return text.strip() if is_program(text.strip()) else text.strip().lower()


def split_label(label: str) -> tuple[str, dict[str, str]]:
    """Split `name:key=value:key=value` into name and parameters. Only programs keep case."""
    name, *pairs = label.split(":")
    parameters = {}
    for pair in pairs:
        key, equals, value = map(_folded, pair.partition("="))
        if is_program(name.strip()) and value not in ("true", "false"):
            value = pair.partition("=")[2].strip()
        if not equals or key in parameters:
            raise InputError(
                f"Cannot read “{label}”. Give each parameter once, as in name:parameter=value."
            )
        parameters[key] = value
    return _folded(name), parameters


def join_label(name: str, parameters: Mapping[str, object]) -> str:
    return ":".join([name, *(f"{key}={option_text(value)}" for key, value in parameters.items())])


def sweep(label: str) -> Iterator[str]:
    """Every combination of the values in a label such as `ahp:rho=0.5+0.9:eta=0.1+0.3`."""
    name, parameters = split_label(label)
    ways = itertools.product(*map(_BETWEEN_VALUES.split, parameters.values()))
    return (join_label(name, dict(zip(parameters, way, strict=True))) for way in ways)


def resolve(task: str, label: str) -> Algorithm:
    name, parameters = split_label(label)
    algorithms = installed(task)
    if name[:1].isdigit():
        raise InputError(
            f"“{name}” is no algorithm. Write decimals with a point, and join several values with "
            "a plus, as in mwem:rounds=5+10."
        )
    if name not in algorithms:
        raise InputError(f"There is no algorithm “{name}”. Choose from {', '.join(algorithms)}.")
    return algorithms[name].from_text(parameters)
