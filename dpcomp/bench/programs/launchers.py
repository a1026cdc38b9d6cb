"""How a program's process is started, and the limits that it runs under."""

import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from dpcomp.bench.programs.environments import own_environment, site_environment
from dpcomp.errors import InputError
from dpcomp.spelling import as_number

MIB = 2**20
SITE_MEMORY_BYTES = 1024 * MIB
_TRIAL_SECONDS = 30
# The same figures on any number of cores, and the same order in a set on every run.
REPEATABLE = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


def python_in(environment: Path | None) -> Path:
    return environment / "bin" / "python" if environment else Path(sys.executable)


def _trial_seconds() -> float:
    text = os.environ.get("DPCOMP_TRIAL_SECONDS") or _TRIAL_SECONDS
    if 0 < (seconds := as_number(text)) < math.inf:
        return seconds
    raise InputError(f"DPCOMP_TRIAL_SECONDS must be a positive number, not “{text}”.")


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    environment: dict[str, str]


@dataclass(frozen=True)
class Launcher(ABC):
    seconds: float = field(default_factory=_trial_seconds)
    """For starting, and then for each trial."""
    memory_bytes: int | None = None
    """For all of the program's processes together."""
    is_on_site: bool = True
    """Whether programs get only the packages that the operator offers."""

    def environment_for(self, packages: Collection[str]) -> Path | None:
        return (site_environment if self.is_on_site else own_environment)(packages)

    @abstractmethod
    def launch(self, folder: Path, script: str, environment: Path | None = None) -> Launch:
        """How to run a shell script among the program's files. It starts in `folder`."""


@dataclass(frozen=True)
class PlainProcess(Launcher):
    """With all the rights of whoever runs DPComp, so only for code that they trust."""

    def launch(self, folder: Path, script: str, environment: Path | None = None) -> Launch:
        path = os.pathsep.join(
            [str(python_in(environment).parent), os.environ.get("PATH", os.defpath)]
        )
        return Launch(["/bin/sh", "-c", script], os.environ | REPEATABLE | {"PATH": path})
