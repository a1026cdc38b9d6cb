"""A plain Python function as a program, so that it runs just as a submitted file would."""

import dis
import functools
import hashlib
import inspect
import itertools
import re
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import cloudpickle

from dpcomp.algorithms import registry
from dpcomp.bench.programs.manifest import manifest_of_declared
from dpcomp.bench.programs.package import Package
from dpcomp.bench.task import content_key, get_task
from dpcomp.errors import InputError, one_line

_LOADER = """import pickle, sys
sys.path += {paths!r}
with open("function.pickle", "rb") as file:
    run = pickle.load(file)
"""
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


@contextmanager
def as_programs(given: Mapping[str, Any], task: str) -> Iterator[dict[str, Any]]:
    """These options, with a name in place of each function. Within it, the name means a program."""
    packages: dict[str, Package] = {}

    def named(item: Any) -> Any:
        if not callable(item):
            return item
        family = getattr(get_task(task).part("benchmarks"), "family", "") or task
        taken = {*packages, *registry.installed(family), *registry.libraries()}
        names = (_name(item) + f"_{n}" * (n > 1) for n in itertools.count(1))
        name = next(each for each in names if each not in taken)
        packages[name] = _package(item, name, task)
        return name

    options = {
        key: [*map(named, value)] if _lists_function(value) else named(value)
        for key, value in given.items()
    }
    token = registry.FUNCTIONS.set(packages)
    try:
        yield options
    finally:
        registry.FUNCTIONS.reset(token)


def _lists_function(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(map(callable, value))


def _name(function: Callable[..., Any]) -> str:
    if not isinstance(function, functools.partial):
        return str(getattr(function, "__name__", type(function).__name__)).strip("<>")
    values = (re.sub(r"[:,+/]", " ", str(value))[:20] for value in function.keywords.values())
    keywords = ", ".join(map("{}={}".format, function.keywords, values))
    return _name(function.func) + f"({keywords})" * bool(keywords)


def _package(function: Callable[..., Any], name: str, task: str) -> Package:
    """Its guarantee follows from its arguments, and its attribute MANIFEST may say more."""
    arguments = inspect.signature(function).parameters
    needed = {key for key, each in arguments.items() if each.default is each.empty}
    guarantee = "zcdp" if "rho" in needed else "approximate" if "delta" in needed else "pure"
    submissions = get_task(task).part("submissions")
    problems = [*getattr(submissions and submissions.algorithm, "problems", ())]
    declared = {"task": task, "guarantee": guarantee, "problems": problems}
    declared |= getattr(getattr(function, "func", function), "MANIFEST", {})
    try:
        pickled, identity = cloudpickle.dumps(function), _fingerprint(function, set())
    except Exception as error:
        raise InputError(
            f"{name} uses something that cannot be sent to another process: {one_line(error)}."
        ) from error
    loader = _LOADER.format(paths=[str(Path(each).absolute()) for each in sys.path])
    files = {"main.py": loader.encode(), "function.pickle": pickled}
    return Package(
        files, manifest_of_declared(declared, "main.py"), name, content_key(identity, declared)
    )


def _fingerprint(value: Any, seen: set[Any]) -> Any:
    """What it computes, without the file and the line that a notebook changes at each start."""

    def of(*parts: Any) -> list[Any]:
        return [_fingerprint(each, seen) for each in parts]

    if isinstance(value, types.FunctionType | type):
        if id(value) in seen or _is_installed(sys.modules.get(value.__module__)):
            return [value.__module__, value.__qualname__]
        seen.add(id(value))
    match value:
        case types.FunctionType(__code__=code):
            used = {x: value.__globals__[x] for x in sorted(_names(code)) if x in value.__globals__}
            closed = (cell.cell_contents for cell in value.__closure__ or ())
            own = [_own_sources(name, seen) for name in sorted(_imports(code))]
            return of(code, value.__defaults__, value.__kwdefaults__, used, own, *closed)
        case types.CodeType():
            return [value.co_code.hex(), value.co_names, value.co_varnames, *of(*value.co_consts)]
        case types.ModuleType():
            return [value.__name__, _own_sources(value.__name__, seen)]
        case functools.partial():
            return of(value.func, value.args, value.keywords)
        case type():
            return of(
                *value.__bases__,
                *(x for key, x in vars(value).items() if callable(x) or key[:1] != "_"),
            )
        case dict():
            return of(*value.items())
        case list() | tuple():
            return of(*value)
        case set() | frozenset():
            return sorted(map(repr, value))
        case None | int() | float() | str():
            return repr(value)
    if not _is_installed(sys.modules.get(type(value).__module__)) and id(value) not in seen:
        seen.add(id(value))
        return of(type(value), getattr(value, "__dict__", None))
    if hasattr(value, "__wrapped__"):
        return of(value.__wrapped__)
    return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()


def _own_sources(module: str, seen: set[Any]) -> list[Any]:
    """Hashes of a user's module or package, and of those that it imports. None is run."""
    name = module.partition(".")[0]
    spec = PathFinder.find_spec(name) if name not in (*seen, "", "dpcomp") else None
    seen.add(name)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else ()
    paths = [Path(each) for each in places if not each.startswith(_INSTALLED)]
    hashes: list[Any] = []
    for file in sorted(x for path in paths for x in (path, *path.rglob("*.py")) if x.is_file()):
        hashes.append(hashlib.sha256(source := file.read_bytes()).hexdigest())
        with suppress(SyntaxError, ValueError):
            imported = _imports(compile(source, file, "exec"))
            hashes += [_own_sources(each, seen) for each in sorted(imported)]
    return hashes


def _imports(code: types.CodeType) -> set[str]:
    inner = (_imports(each) for each in code.co_consts if isinstance(each, types.CodeType))
    steps = dis.get_instructions(code)
    return {each.argval for each in steps if each.opname == "IMPORT_NAME"}.union(*inner)


def _names(code: types.CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return {*code.co_names}.union(*inner)


def _is_installed(module: types.ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    return str(getattr(module, "__file__", None) or _INSTALLED[0]).startswith(_INSTALLED)
