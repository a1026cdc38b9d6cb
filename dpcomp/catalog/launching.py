"""How this host runs submitted code, if it can."""

import functools

from django.conf import settings

from dpcomp.bench.programs.launchers import SITE_MEMORY_BYTES, Launcher, PlainProcess
from dpcomp.bench.programs.package import read_package
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.sandbox import Sandbox
from dpcomp.bench.setting import TrialError
from dpcomp.errors import UnavailableError

_VALID_PROGRAM = b"def run(x, workload, epsilon, rng): return x"
_PATIENCE_SECONDS = 30


def site_launcher() -> Launcher:
    try:
        _try_sandbox()
    except UnavailableError:
        if not settings.TRUST_SUBMISSIONS:
            raise
        return PlainProcess(memory_bytes=SITE_MEMORY_BYTES)
    return Sandbox()


# An exception is not cached, so a sandbox that is mended is found without a restart.
@functools.cache
def _try_sandbox() -> None:
    """A broken sandbox blocks everything too, so the test is that a valid program starts."""
    log: list[str] = []
    program = Program(read_package(_VALID_PROGRAM), Sandbox(_PATIENCE_SECONDS), log.append)
    try:
        program.ask({"seeds": [], "shape": [0], "x": [], "workload": {}, "parameters": {}}, 0, dict)
    except TrialError as error:
        cause = "".join(log).strip().rpartition("\n")[2] or error.__cause__ or error
        raise UnavailableError(
            f"This site takes no submissions, because its sandbox does not work: {cause}. Its "
            "operator can install bubblewrap and allow user namespaces, or, if every account is "
            "trusted, set DPCOMP_TRUST_SUBMISSIONS=yes."
        ) from error
    finally:
        program.close()
