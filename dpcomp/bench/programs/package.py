"""A program's files with its manifest, identified by their content."""

import functools
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from dpcomp.algorithms import registry
from dpcomp.bench.programs import archives
from dpcomp.bench.programs.manifest import Manifest, manifest_of_archive, manifest_of_python
from dpcomp.bench.task import content_key
from dpcomp.errors import InputError

MAX_BYTES = 16 * 2**20
# The site parses a lone file, which takes hundreds of times its size in memory.
_MAX_PYTHON_BYTES = 256 * 2**10
# A lone file is stored under one name, so that renaming it does not make another program.
_LONE_FILE = "main.py"


@dataclass(frozen=True, eq=False)
class Package:
    files: archives.Files
    manifest: Manifest
    shown_name: str = ""
    """What tracebacks call a lone file. It is no part of the program's identity."""
    identity: str = ""
    """In place of its files' hash, where those hold more than decides its results."""

    @functools.cached_property
    def digest(self) -> str:
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return self.identity or content_key(hashes)

    @property
    def suffix(self) -> str:
        """Of the file that `to_bytes` gives."""
        return ".py" if list(self.files) == [_LONE_FILE] else ".zip"

    def to_bytes(self) -> bytes:
        """What `read_package` reads back."""
        return self.files[_LONE_FILE] if self.suffix == ".py" else archives.zipped(self.files)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Package) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def read_package(content: bytes, name: str = "") -> Package:
    """`name` is the one by which its author knows a lone file."""
    if archives.is_archive(content):
        return _with_manifest(archives.read_archive(content))
    if not content.strip():
        raise InputError("The file is empty. Send a Python file or an archive.")
    if len(content) > _MAX_PYTHON_BYTES:
        raise InputError("A lone Python file may have up to 256 KiB. Send more as an archive.")
    return Package({_LONE_FILE: content}, manifest_of_python(content, _LONE_FILE), name)


def name_from(path: str) -> str:
    """What a program is called if its author does not say."""
    name = Path(os.path.normpath(Path(path).absolute())).name
    return re.sub(r"(?i)\.(py|zip|tgz|tar(\.gz)?)$", "", name)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES // 2**20} MiB for a program.")


def open_package(name: str) -> Package:
    """A file, a folder, a library or a function on this machine, so the site never calls this."""
    if name in (functions := registry.FUNCTIONS.get({})):
        return cast(Package, functions[name])
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    path = registry.libraries().get(name.lower(), path)
    try:
        if path.is_dir():
            return _with_manifest(archives.read_folder(path))
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open “{name}”: {error.strerror}.") from error
    check_size(len(content))
    return read_package(content, path.name)


def _with_manifest(files: archives.Files) -> Package:
    return Package(dict(sorted(files.items())), manifest_of_archive(files))
