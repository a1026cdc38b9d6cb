"""Small programs, and ways to run them."""

import io
import tarfile
import textwrap
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np

from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.bench.programs.launchers import PlainProcess
from dpcomp.bench.programs.package import read_package
from dpcomp.bench.programs.program import Program
from dpcomp.bench.programs.submitted import as_algorithm
from dpcomp.privacy.noise import Noise, Stream
from dpcomp.tasks.ranges.problem import RangeProblem

EXAMPLES = Path(__file__).parents[2] / "examples"
LAPLACE = "return x + rng.laplace(0, 1 / epsilon, x.shape)"
MANIFEST = 'protocol = 1\ntask = "ranges"\ncommand = ["sh", "main.sh"]\n'
GREETING = "echo '{\"protocol\": 1}'; read -r request\n"


def python(body=LAPLACE, top="", arguments="x, workload, epsilon, rng"):
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return f"{textwrap.dedent(top)}\ndef run({arguments}):\n{body}\n".encode()


def shell(script):
    return zipped({"dpcomp.toml": MANIFEST, "main.sh": script})


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, mode="w:gz"):
    """A key may be a TarInfo."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content.encode()))
    return packed.getvalue()


def streams(trials):
    return Noise(Stream(np.random.default_rng(trial)) for trial in range(trials))


def estimates(content, launcher=None, *, x=(5, 0, 2), trials=1, epsilon=1.0, log=None):
    x = np.array(x)
    problem = RangeProblem(x, standard_workload("prefix", x.shape))
    log = [] if log is None else log
    with closing(Program(read_package(content), launcher or PlainProcess(), log.append)) as program:
        return problem.release(as_algorithm(program), epsilon, x.astype(float), streams(trials))
