"""What a program declares about itself. `docs/protocol.md` is the lasting description."""

import ast
import difflib
import json
import math
import re
import shlex
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

from dpcomp.bench.task import get_task
from dpcomp.entry_points import task_names
from dpcomp.errors import InputError, refusing
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.released import DEFAULT_TASK

PROTOCOL = 1
FILE_NAME = "dpcomp.toml"
ONLY_1D = "If it is not meant for 2D data, declare dimensions as [1] in its manifest."

_NO_LITERAL = 'MANIFEST must be a dict of plain values, as in {"dimensions": [1]}.'
_MAX_TEXT, _MAX_PARAMETERS, _MAX_WORDS = 500, 32, 256
_MAX_TOML_BYTES = 8 * 2**10
_MAX_PACKAGES = 16
_PIN = re.compile(r"[a-z0-9][a-z0-9.-]*(\[[a-z0-9,-]+\])?==\d[a-z0-9.]*")
_PARAMETER_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


@dataclass(frozen=True)
class Manifest:
    protocol: int = PROTOCOL
    task: str = DEFAULT_TASK
    command: tuple[str, ...] = ()
    python: str = ""
    """In place of a command: the file whose `run` is called."""
    build: tuple[str, ...] = ()
    dimensions: tuple[int, ...] = (1, 2)
    problems: tuple[str, ...] = ()
    """Those that it takes, of a task that has several."""
    public: tuple[str, ...] = ()
    guarantee: Guarantee = Guarantee.PURE_DP
    traced: bool = False
    """Whether `run` gets a `Stream` in place of a generator, and draws its noise from that."""
    seeded: bool = True
    """Without it, one seed may give different outputs."""
    packages: tuple[str, ...] = ()
    parameters: Mapping[str, bool | int | float | str] = field(default_factory=dict)
    summary: str = ""
    citation: str = ""

    @property
    def neighbours(self) -> Neighbours:
        """A program declares them by what it takes as public."""
        return next(each for each in Neighbours if each.public == self.public)


def manifest_of_archive(files: Mapping[str, bytes]) -> Manifest:
    if FILE_NAME not in files:
        raise InputError(
            f"The archive has no {FILE_NAME} at its top. Add one that gives protocol, task and "
            "command, or send one Python file."
        )
    if len(files[FILE_NAME]) > _MAX_TOML_BYTES:
        raise InputError(f"{FILE_NAME} is past the limit of {_MAX_TOML_BYTES // 2**10} KiB.")
    try:
        declared = _printable(tomllib.loads(files[FILE_NAME].decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{FILE_NAME} is not valid TOML: {error}.") from error
    manifest = _checked(declared, FILE_NAME, [each.name for each in fields(Manifest)])
    for key in ("protocol", "task"):
        if key not in declared:
            raise InputError(f"{FILE_NAME} lacks {key}. Add {key} = {getattr(manifest, key)!r}.")
    if bool(manifest.command) == bool(manifest.python):
        raise InputError(f"{FILE_NAME} must give either command or python, and not both.")
    if manifest.python and manifest.python not in files:
        raise InputError(f"{FILE_NAME} names “{manifest.python}”, which the archive lacks.")
    return manifest


def manifest_of_python(source: bytes, name: str) -> Manifest:
    """The file is parsed and never run, so its MANIFEST must be a literal."""
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        place = f" (line {error.lineno})" if error.lineno else ""
        raise InputError(
            f"The file is no zip or tar archive, and not valid Python: {error.msg}{place}. "
            f"A program in another language comes as an archive with a {FILE_NAME}."
        ) from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError("The file cannot be read as Python or as an archive.") from error
    summary = " ".join((ast.get_docstring(module) or "").partition("\n\n")[0].split())
    declared = {"summary": summary[:_MAX_TEXT], **_literal_manifest(module)}
    return manifest_of_declared(declared, name)


def manifest_of_declared(declared: Mapping[str, Any], name: str) -> Manifest:
    """Of the Python file `name`."""
    keys = [each.name for each in fields(Manifest) if each.name not in ("command", "build")]
    return _checked({**declared, "python": name}, "MANIFEST", keys)


def _literal_manifest(module: ast.Module) -> dict[str, Any]:
    for statement in reversed(module.body):
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id="MANIFEST")], value=value)
                | ast.AnnAssign(target=ast.Name(id="MANIFEST"), value=ast.expr() as value)
            ):
                with refusing(_NO_LITERAL, ValueError, TypeError):
                    return _printable(dict(ast.literal_eval(value)))
    return {}


def _printable(declared: dict[str, Any]) -> dict[str, Any]:
    """Raises ValueError for a number that is too long for Python to put in a message."""
    repr(declared)
    return declared


def _checked(declared: Mapping[str, Any], where: str, keys: Collection[str]) -> Manifest:
    # First, because a later version may have keys that this one does not know.
    if type(version := declared.get("protocol", PROTOCOL)) is not int or version != PROTOCOL:
        raise InputError(f"{where} asks for protocol {version!r:.40}. This DPComp speaks 1.")
    values = {}
    for key, given in declared.items():
        if key not in keys:
            close = difflib.get_close_matches(str(key)[:40], keys, 1)
            offer = f"Did you mean {close[0]}?" if close else f"It takes {', '.join(keys)}."
            if key in ("delta", "rho"):
                offer = f'Each request brings it, if guarantee is "{_NEEDING[key]}".'
            raise InputError(f"{where} has the unknown key {key!r:.40}. {offer}")
        read, wanted = _KEYS[key]
        with refusing(f"In {where}, {key} must be {wanted}, not {given!r:.80}.", ValueError):
            values[key] = read(given)
    manifest = Manifest(**values)
    if not _takes_programs(manifest.task):
        tasks = ", ".join(filter(_takes_programs, task_names()))
        raise InputError(f"In {where}, task must be one of {tasks}, not {manifest.task!r:.80}.")
    task = get_task(manifest.task)
    if manifest.neighbours not in task.neighbours or (
        "dimensions" in declared and not hasattr(task.part("submissions").algorithm, "dimensions")
    ):
        raise InputError(f"In {where}, public and dimensions are not for the task {task.name}.")
    known = getattr(task.part("submissions").algorithm, "problems", ())
    if {*manifest.problems} - {*known} or (known and not manifest.problems):
        wanted = f"list some of {', '.join(known)}" if known else f"be left out for {task.name}"
        raise InputError(f"In {where}, problems must {wanted}.")
    if manifest.guarantee not in (Guarantee.PURE_DP, *task.further_guarantees):
        raise InputError(f"In {where}, the task {task.name} takes no other guarantee than its own.")
    if manifest.traced and not (manifest.python and manifest.seeded):
        raise InputError(
            f"In {where}, traced is only for a seeded Python file with a run function."
        )
    return manifest


def _takes_programs(task: str) -> bool:
    with suppress(InputError):
        return bool(get_task(task).submissions)
    return False


def _text(given: Any) -> str:
    if not isinstance(given, str) or len(given) > _MAX_TEXT or "\0" in given:
        raise ValueError
    given.encode()
    return given


def _words(given: Any) -> tuple[str, ...]:
    words = shlex.split(given) if isinstance(given, str) else given
    if not isinstance(words, list) or len(words) > _MAX_WORDS:
        raise ValueError
    return tuple(map(_text, words))


def _some_of(given: Any, among: tuple[Any, ...], least: int = 0) -> tuple[Any, ...]:
    items = given if isinstance(given, list | tuple) else [given]
    if len(items) < least or any(item not in among for item in items):
        raise ValueError
    return tuple(each for each in among if each in items)


def _guarantee(given: Any) -> Guarantee:
    (keyword,) = _some_of(str(given).lower(), tuple(_GUARANTEES), least=1)
    return _GUARANTEES[keyword]


def pinned_packages(given: Any) -> tuple[str, ...]:
    """Raises ValueError. A version is required, since it joins the key of every result."""
    pins = sorted({each.lower().replace("_", "-").replace(" ", "") for each in _words(given)})
    if len(pins) > _MAX_PACKAGES or not all(map(_PIN.fullmatch, pins)):
        raise ValueError
    return tuple(pins)


def _flag(given: Any) -> bool:
    if not isinstance(given, bool):
        raise ValueError
    return given


def _parameters(given: Any) -> dict[str, bool | int | float | str]:
    if not isinstance(given, dict) or len(given) > _MAX_PARAMETERS:
        raise ValueError
    for name, default in given.items():
        if not (_PARAMETER_NAME.fullmatch(_text(name)) and is_parameter_value(default)):
            raise ValueError
    return given


def is_parameter_value(value: Any) -> bool:
    """Whole numbers stay within what every language's JSON reader keeps exact."""
    if isinstance(value, str):
        return len(value) <= _MAX_TEXT and value.isprintable()
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and abs(value) < 2**53


_NEEDING = {"delta": "approximate", "rho": "zcdp"}
_GUARANTEES = {each.keyword: each for each in Guarantee if each is not Guarantee.NONE}
_MAY_BE_PUBLIC = Neighbours.RECORD_MOVED.public
_COMMAND = 'a list of words, as in ["node", "main.js"]'
_KEYS: dict[str, tuple[Any, str]] = {
    "protocol": (int, "1"),
    "task": (_text, "a task's name"),
    "command": (_words, _COMMAND),
    "build": (_words, _COMMAND),
    "python": (_text, "a file's name"),
    "dimensions": (lambda given: _some_of(given, (1, 2), least=1), "[1], [2] or [1, 2]"),
    "problems": (_words, 'a list of names, as in ["edge-triangles"]'),
    "public": (
        lambda given: _some_of(given, _MAY_BE_PUBLIC),
        f"[] or {json.dumps(_MAY_BE_PUBLIC)}",
    ),
    "guarantee": (_guarantee, '"pure", "zcdp" or "approximate"'),
    "seeded": (_flag, "true or false"),
    "packages": (
        pinned_packages,
        f'up to {_MAX_PACKAGES} Python packages with their versions, as in ["opendp==0.16.0"]',
    ),
    "traced": (_flag, "true or false"),
    "parameters": (
        _parameters,
        f"up to {_MAX_PARAMETERS} lower-case names, each with a number, a text, true or false",
    ),
    "summary": (_text, f"text of up to {_MAX_TEXT} characters"),
    "citation": (_text, f"text of up to {_MAX_TEXT} characters"),
}
