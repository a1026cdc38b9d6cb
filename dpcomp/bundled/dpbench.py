"""DPBench's histograms. Their repository states no licence, so users import them from there."""

import csv
import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from dpcomp.errors import InputError
from dpcomp.folders import data_folder
from dpcomp.tables.counts import MAX_NPY_BYTES, read_npy
from dpcomp.tables.histogram import Histogram

CREDIT = "DPBench, by Hay, Machanavajjhala, Miklau, Chen and Zhang (SIGMOD 2016)"

_COMMIT = "233cfcc380320860ab957003b7b6271e0c2027c1"
_REPOSITORY = f"https://raw.githubusercontent.com/dpcomp-org/dpcomp_core/{_COMMIT}"
_DATAFILES = "dpcomp_core/datafiles"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Published:
    name: str
    path: str
    sha256: str

    @property
    def copy(self) -> Path:
        return data_folder() / "dpbench" / f"{self.name}.npy"

    def histogram(self) -> Histogram:
        if not self.copy.is_file():
            raise InputError(
                f"{self.name} is one of DPBench's histograms, and is not here yet. "
                "Run “dpcomp datasets import dpbench” first."
            )
        return read_npy(self.copy.read_bytes())


@functools.cache
def published() -> dict[str, Published]:
    """By name, in lower case."""
    lines = (files(__package__) / "dpbench.csv").read_text().splitlines()
    return {row["name"].lower(): Published(**row) for row in csv.DictReader(lines)}


def import_all(source: str | None, on_file: Callable[[], object] = lambda: None) -> None:
    """Copy every histogram from a folder or URL into the data folder, or none if one is wrong."""
    base = _base_url(source or f"{_REPOSITORY}/{_DATAFILES}")
    contents = {}
    for each in published().values():
        contents[each.copy] = _fetch(f"{base}/{each.path}", each.sha256)
        on_file()
    for copy, content in contents.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        # A run that reads the old copy meanwhile must not meet half a file.
        copy.with_suffix(".part").write_bytes(content)
        copy.with_suffix(".part").replace(copy)


def _base_url(source: str) -> str:
    if source.startswith(("http://", "https://")):
        return source.rstrip("/")
    given = Path(source).expanduser().absolute()
    for folder in (given, given / "datafiles", given / _DATAFILES):
        if (folder / "1D").is_dir():
            return folder.as_uri()
    raise InputError(
        f"There are no histograms in “{source}”. Give a checkout of dpcomp_core, or the folder "
        "that holds 1D and 2D."
    )


def _fetch(url: str, sha256: str) -> bytes:
    # Every run imports this module, and need not wait for these.
    import urllib.request
    from http.client import HTTPException

    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(MAX_NPY_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"Cannot get {url} ({getattr(error, 'reason', error)}), so nothing was imported. "
            "Give a complete copy with --from."
        ) from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(
            f"The SHA-256 of {url} is not the published one, so nothing was imported. "
            f"Use the files of commit {_COMMIT[:7]}."
        )
    return content
