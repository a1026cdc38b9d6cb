"""The bubblewrap sandbox. `docs/sandbox.md` says what it stops and what it does not."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from dpcomp.bench.programs.launchers import (
    MIB,
    REPEATABLE,
    SITE_MEMORY_BYTES,
    Launch,
    Launcher,
    python_in,
)
from dpcomp.folders import data_folder

PROCESSES = 64
SCRATCH_BYTES = 128 * MIB
FILE_BYTES = 64 * MIB
_NOBODY = "65534"
_CODE = "/code"


@dataclass(frozen=True)
class Sandbox(Launcher):
    memory_bytes: int = SITE_MEMORY_BYTES

    def launch(self, folder: Path, script: str, environment: Path | None = None) -> Launch:
        shared = [*_shared_paths(), *filter(None, [environment])]
        variables = REPEATABLE | {
            "PATH": f"{python_in(environment).parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
        }
        if java := shutil.which("java", path=variables["PATH"]):
            # Java finds its libraries beside itself, and without /proc must be told where that is.
            variables["LD_ORIGIN_PATH"] = str(Path(java).resolve().parent)
        is_root = os.geteuid() == 0
        arguments = [
            *(_as_nobody(folder, shared) if is_root else []),
            _find("bwrap"),
            *("--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox"),
            *("--uid", _NOBODY, "--gid", _NOBODY, "--cap-drop", "ALL"),
            *("--die-with-parent", "--new-session"),
            # First, or it would hide a Python that is installed under /tmp.
            *("--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--dir", "/tmp/program"),
            *_programs(shared),
            *("--ro-bind", _CODE if is_root else str(folder), _CODE),
            *("--dev", "/dev", "--remount-ro", "/dev"),
            *("--remount-ro", "/", "--chdir", "/tmp/program", "--"),
            # --data, because Node and Java reserve far more addresses than they use.
            *(_find("prlimit"), f"--data={self.memory_bytes}", f"--nproc={PROCESSES}"),
            *(f"--fsize={FILE_BYTES}", "--nofile=128", "--core=0", "--"),
            *("/bin/sh", "-c", f"cp -R {_CODE}/. . && {script}"),
        ]
        # No --clearenv: bubblewrap's own process must not hold the site's secrets either.
        return Launch(arguments, variables)


def _as_nobody(folder: Path, shared: list[Path]) -> list[str]:
    """Root is exempt from the limit on processes, so it hands over to another user.

    That user may not be allowed into the folders above Python's, so root first mounts what the
    sandbox needs under folders that are open to all.
    """
    parents = {parent for path in shared for parent in path.parents}
    return [
        _find("bwrap"),
        # Its own process tree, which ends as one whoever owns the processes.
        *("--die-with-parent", "--unshare-pid"),
        *(word for each in sorted(parents)[1:] for word in ("--perms", "755", "--dir", str(each))),
        *_programs(shared),
        *("--ro-bind", str(folder), _CODE, "--dev", "/dev", "--proc", "/proc", "--dir", "/tmp"),
        *("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--"),
        *(_find("setpriv"), "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups", "--"),
    ]


def _shared_paths() -> list[Path]:
    """Programs and libraries. The rest of a Python's folder may hold someone's settings."""
    system = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"]
    python = [
        Path(prefix, part)
        for prefix in dict.fromkeys([sys.base_prefix, sys.prefix])
        if not Path(prefix).is_relative_to("/usr")
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    # Debian's Java links to its settings here.
    java = sorted(Path("/etc").glob("java-*-openjdk"))
    return [path for path in [*map(Path, system), *java, *python] if path.exists()]


def _programs(shared: list[Path]) -> list[str]:
    arguments, data = [], data_folder().resolve()
    for path in shared:
        arguments += ["--ro-bind", str(path), str(path)]
        if data.is_dir() and data.is_relative_to(path.resolve()):
            hidden = str(path / data.relative_to(path.resolve()))
            arguments += ["--tmpfs", hidden, "--remount-ro", hidden]
    return arguments


def _find(program: str) -> str:
    if not (path := shutil.which(program)):
        package = "bubblewrap" if program == "bwrap" else "util-linux"
        raise FileNotFoundError(f"{program} is not installed (it comes with {package}, on Linux)")
    return path
