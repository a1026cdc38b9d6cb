"""Finding algorithms, and naming them as users do: `partition:width=4`."""

import functools
import importlib.util
import pkgutil
from collections.abc import Iterator
from importlib.metadata import entry_points

from dpcomp.algorithms.base import Algorithm
from dpcomp.errors import InputError


@functools.cache
def installed(task: str) -> dict[str, type[Algorithm]]:
    """A task's algorithms by name: one package of built-ins, and other packages' entry points."""
    plugged = [entry.load() for entry in entry_points(group=f"dpcomp.algorithms.{task}")]
    found = {algorithm.name: algorithm for algorithm in [*plugged, *_built_in(task)]}
    return dict(sorted(found.items()))


def _built_in(task: str) -> Iterator[type[Algorithm]]:
    package = f"{__package__}.{task}"
    if not importlib.util.find_spec(package):
        return
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        for member in vars(importlib.import_module(f"{package}.{module.name}")).values():
            is_algorithm = isinstance(member, type) and issubclass(member, Algorithm)
            if is_algorithm and "name" in vars(member):
                yield member


def split_label(label: str) -> tuple[str, dict[str, str]]:
    """Split `name:key=value:key=value` into the name and its parameters."""
    name, *pairs = (part.strip() for part in label.lower().split(":"))
    parameters = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in parameters:
            raise InputError(
                f"Cannot read “{label}”. Give each parameter once, as in name:parameter=value."
            )
        parameters[key] = value
    return name, parameters


def resolve(task: str, label: str) -> Algorithm:
    name, parameters = split_label(label)
    algorithms = installed(task)
    if name not in algorithms:
        raise InputError(f"There is no algorithm “{name}”. Choose from {', '.join(algorithms)}.")
    return algorithms[name].from_text(parameters)
