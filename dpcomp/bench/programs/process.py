"""A program's running processes: started among its files, measured, and ended as one."""

import contextlib
import fcntl
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil

from dpcomp.bench.programs.host import ADAPTER_COPY, NOISE_COPIES, NOISE_MODULES
from dpcomp.bench.programs.launchers import Launcher, python_in
from dpcomp.bench.programs.package import Package
from dpcomp.bench.task import get_task
from dpcomp.privacy import noise

PIPE_BYTES = 2**20
_HOST = Path(__file__).with_name("host.py")
_HOST_COPY = ".dpcomp-host.py"


class ProcessTree:
    def __init__(self, package: Package, launcher: Launcher) -> None:
        environment = launcher.environment_for(package.manifest.packages)
        self._scratch = tempfile.TemporaryDirectory(prefix="dpcomp-", ignore_cleanup_errors=True)
        try:
            folder = Path(self._scratch.name, "program")
            _write_files(package, folder)
            launch = launcher.launch(folder, _script(package, environment), environment)
            pipe = subprocess.PIPE
            self._root = subprocess.Popen(
                launch.arguments,
                env=launch.environment,
                cwd=folder,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except OSError:
            self._scratch.cleanup()
            raise
        assert self._root.stdin and self._root.stdout and self._root.stderr
        self._pipes = (self._root.stdin, self._root.stdout, self._root.stderr)
        self.input, self.output, self.log = (each.fileno() for each in self._pipes)
        for each in (self.input, self.output, self.log):
            os.set_blocking(each, False)
        # Only Linux can widen a pipe, and only up to a quota. It saves waking each side so often.
        with contextlib.suppress(AttributeError, OSError):
            fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        self._members = [psutil.Process(self._root.pid)]

    def find_members(self) -> None:
        """This reads the whole table of processes, so the measures use its last answer."""
        root = self._members[0]
        with contextlib.suppress(psutil.Error):
            self._members = [root, *root.children(recursive=True)]

    def memory_bytes(self) -> int:
        return int(self._total(lambda member: member.memory_info().rss))

    def cpu_seconds(self) -> float:
        """With that of the children which have ended."""
        return self._total(lambda member: sum(member.cpu_times()[:4]))

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for member in self._members:
            with contextlib.suppress(psutil.Error):
                total += measure(member)
        return total

    def exit_status(self, patience: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._root.wait(patience)
        return self._root.returncode

    def kill(self) -> None:
        # macOS refuses a signal to a group that holds only ended processes.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._root.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._root.wait()
        for pipe in self._pipes:
            pipe.close()
        self._scratch.cleanup()


def _write_files(package: Package, folder: Path) -> None:
    host = {}
    if package.manifest.python:
        adapter = get_task(package.manifest.task).part("submissions").python_adapter
        copies = {_HOST_COPY: _HOST, ADAPTER_COPY: adapter}
        for name in NOISE_MODULES if package.manifest.traced else ():
            copies[f"{NOISE_COPIES}/{name}.py"] = Path(noise.__file__).with_name(f"{name}.py")
        host = {name: path.read_bytes() for name, path in copies.items() if path}
    for name, content in (package.files | host).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    # Archives often lose the right to execute, and the sandbox may run as another user.
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755)


def _script(package: Package, environment: Path | None) -> str:
    manifest = package.manifest
    hosted = (_HOST_COPY, manifest.python, package.shown_name or manifest.python)
    command = manifest.command or (str(python_in(environment)), "-P", "-u", *hosted)
    build = f"{shlex.join(manifest.build)} >&2 </dev/null && " if manifest.build else ""
    return f"{build}exec {shlex.join(command)}"
