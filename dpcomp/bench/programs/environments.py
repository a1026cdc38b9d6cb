"""Python environments for the programs that name packages.

On a user's own machine one is made when it is first needed. A site has only its operator's.
"""

import fcntl
import importlib.metadata
import json
import logging
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from dpcomp.bench.task import content_key
from dpcomp.errors import InputError
from dpcomp.folders import data_folder

logger = logging.getLogger(__name__)

OWN, SITE = "own", "site"
_FOR_THE_HOST = ("numpy", "orjson")
_COMPLETE = "dpcomp-packages.json"
"""It is written last, so an environment that was left half made is made again."""


def own_environment(packages: Collection[str]) -> Path | None:
    """None if DPComp's own has these very versions."""
    return None if all(map(_is_installed, packages)) else make_environment(packages, OWN)


def site_environment(packages: Collection[str]) -> Path | None:
    if not packages:
        return None
    offered = site_environments()
    if found := next((path for path, has in offered.items() if {*packages} <= {*has}), None):
        return found
    offer = "; ".join(" with ".join(has) for has in offered.values()) or "none"
    raise InputError(
        f"This site does not offer {' with '.join(packages)}. Beside DPComp's own packages, it "
        f"has: {offer}. Its operator can add more with dpcomp packages add.",
        "file",
    )


def site_environments() -> dict[Path, list[str]]:
    lists = sorted((data_folder() / "environments" / SITE).glob(f"*/{_COMPLETE}"))
    return {each.parent: json.loads(each.read_bytes()) for each in lists}


def make_environment(packages: Collection[str], purpose: str) -> Path:
    folder = (
        data_folder() / "environments" / purpose / content_key(sorted(packages), sys.version)[:16]
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / _COMPLETE).exists():
            _install(packages, folder)
    return folder


def _install(packages: Collection[str], folder: Path) -> None:
    logger.warning("Installing %s in %s, this first time only…", ", ".join(packages), folder)
    pip = [str(folder / "bin" / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-m", "venv", "--clear", str(folder)],
        [*pip, *_FOR_THE_HOST, *packages],
    ):
        # A sandbox reads the files as another user.
        done = subprocess.run(command, capture_output=True, text=True, umask=0o022)
        if done.returncode:
            shutil.rmtree(folder, ignore_errors=True)
            reason = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
            raise InputError(f"{', '.join(packages)} could not be installed: {reason}")
    (folder / _COMPLETE).write_text(json.dumps(sorted(packages)))


def _is_installed(package: str) -> bool:
    name, _, version = package.partition("==")
    try:
        return "[" not in name and importlib.metadata.version(name) == version
    except importlib.metadata.PackageNotFoundError:
        return False
