"""Reading an archive into memory, within limits. Nothing here writes to a disk."""

import gzip
import io
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from dpcomp.errors import InputError, refusing

MAX_UNPACKED_BYTES = 32 * 2**20
MAX_FILES = 1000
_MAX_PATH_BYTES = 240
_TOO_LARGE = f"The program is past the limit of {MAX_UNPACKED_BYTES // 2**20} MiB unpacked."
_DAMAGED = (
    "The archive is damaged, has a password or is of another kind. Send a plain .zip or .tar.gz."
)
# What tools leave in a folder would change its identity, and hidden files may hold secrets.
_CLUTTER = re.compile(r"__MACOSX|__pycache__|Thumbs\.db|\.(?!\.$).+")
_OTHER_ARCHIVES = (b"\xfd7zXZ", b"BZh91AY", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_GZIP, _ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")

Files = dict[str, bytes]


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    is_plain_file: bool
    read: Callable[[], bytes]


def is_archive(content: bytes) -> bool:
    return content.startswith((_GZIP, *_ZIP, *_OTHER_ARCHIVES)) or content[257:262] == b"ustar"


def read_archive(content: bytes) -> Files:
    """The files of a zip or of a tar, gzipped or not, without a folder that holds them all."""
    # zipfile raises RuntimeError for a password.
    faults = (EOFError, OSError, OverflowError, RuntimeError, ValueError)
    with refusing(_DAMAGED, zipfile.BadZipFile, tarfile.TarError, zlib.error, *faults):
        files = _collect(_in_zip(content) if content.startswith(_ZIP) else _in_tar(content))
    while len({name.partition("/")[0] for name in files}) == 1 and "/" in next(iter(files)):
        files = {name.partition("/")[2]: each for name, each in files.items()}
    return files


def read_folder(folder: Path) -> Files:
    return _collect(
        _Member(path.relative_to(folder).as_posix(), path.stat().st_size, True, path.read_bytes)
        for path in folder.rglob("*")
        if path.is_file()
    )


def zipped(files: Files) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _in_zip(content: bytes) -> Iterator[_Member]:
    archive = zipfile.ZipFile(io.BytesIO(content))

    def read(info: zipfile.ZipInfo) -> bytes:
        # Only these two methods stop at a given length, whatever the stream would unpack to.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip uses an unusual compression. Make it with the usual one.")
        with archive.open(info) as file:
            return file.read(info.file_size + 1)

    for info in archive.infolist():
        # Some Windows tools write their own separator.
        if not (name := info.filename.replace("\\", "/")).endswith("/"):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield _Member(name, info.file_size, not is_link, partial(read, info))


def _in_tar(content: bytes) -> Iterator[_Member]:
    if content.startswith(_GZIP):
        # With room for the headers, and for clutter.
        most = 2 * MAX_UNPACKED_BYTES
        if len(content := gzip.GzipFile(fileobj=io.BytesIO(content)).read(most + 1)) > most:
            raise InputError(_TOO_LARGE)
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:

        def read(info: tarfile.TarInfo) -> bytes:
            file = archive.extractfile(info)
            assert file
            return file.read()

        for info in archive:
            if not info.isdir():
                yield _Member(info.name, info.size, info.isfile(), partial(read, info))


def _collect(members: Iterable[_Member]) -> Files:
    files: Files = {}
    size = 0
    for member in members:
        path = PurePosixPath(member.name)
        if any(map(_CLUTTER.fullmatch, path.parts)):
            continue
        if fault := _fault(path, member, files):
            raise InputError(f"The file {member.name!r:.100} {fault}. Leave it out, or rename it.")
        if (size := size + member.size) > MAX_UNPACKED_BYTES:
            raise InputError(_TOO_LARGE)
        if len(files) == MAX_FILES:
            raise InputError(f"The program is past the limit of {MAX_FILES:,} files.")
        files[str(path)] = member.read()
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    if both := folders.intersection(files):
        raise InputError(f"“{min(both)}” is both a file and a folder. Rename one of them.")
    return files


def _fault(path: PurePosixPath, member: _Member, earlier: Files) -> str | None:
    if path.is_absolute() or ".." in path.parts or not path.parts:
        return "lies outside the program's folder"
    if not member.is_plain_file:
        return "is a link or a device"
    if not member.name.isprintable() or len(member.name.encode()) > _MAX_PATH_BYTES:
        return "has a name that is too long or not printable"
    return "is there twice" if str(path) in earlier else None
