"""Kills workers, the supervisor, the site and its services at random, and checks every figure.

python benchmarks/faults.py cluster
python benchmarks/faults.py embedded

It starts all that it kills, on loopback. Needs the environment that `make test` sets up.
To include a full disk, mount a small file system, as in `mount -t tmpfs -o size=1g tmpfs DIR`, and
give --disk DIR. The data is then kept there, and the rest of it is filled.
"""

import contextlib
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import click

from tests.packages import declare
from tests.system import faults, jobs, services
from tests.system.deployment import Deployment

_MOST_SECONDS = 60
# It keeps the workers in the midst of a batch, and leaves the cores to what is starting again.
_PACED = """
import os, time
from dpcomp.algorithms.ranges.identity import Identity

class Paced(Identity):
    name = "paced"

    def release(self, *given):
        time.sleep(0.1 * ("DPCOMP_POOL" in os.environ))
        return super().release(*given)
"""
_PROJECT = """
[project]
name = "paced"
[project.entry-points."dpcomp.algorithms.ranges"]
paced = "paced:Paced"
"""
_WORK = jobs.PLAIN | {"algorithms": "paced,hb,dawa,mwem", "trials": "200"}


@click.command(help=__doc__)
@click.argument("stack_name", metavar="STACK", type=click.Choice(["cluster", "embedded"]))
@click.option("--faults", "count", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--disk", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(stack_name: str, count: int, seed: int, disk: Path | None) -> None:
    if disk:
        if shutil.disk_usage(disk).total > 2**32:
            raise click.BadParameter("It is filled, so it must be under 4 GiB.", param_hint="disk")
        tempfile.tempdir = os.environ["TMPDIR"] = str(disk)
    with contextlib.ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        jobs.people().to_csv(table := folder / "people.csv", index=False)
        servers = held.enter_context(services.cluster(folder)) if stack_name == "cluster" else {}
        (package := folder / "package").mkdir()
        (package / "paced.py").write_text(_PACED)
        declare(package, _PROJECT)
        sys.path.append(str(package))
        variables = services.variables_of(servers) | {"PYTHONPATH": str(package)}
        deployment = Deployment(folder, variables)
        stack = held.enter_context(faults.started(deployment, servers, table, disk))
        pauses, stack.work = defaultdict(list), _WORK
        for fault in faults.at_random(stack.faults, count, seed):
            pauses[fault].append(stack.suffer(fault))
            click.echo(f"{fault}: {pauses[fault][-1]:.1f} s", err=True)
        differing = stack.differing()
    for fault, seconds in pauses.items():
        click.echo(f"{fault:16}{len(seconds):3} times, work resumed within {max(seconds):4.1f} s")
    click.echo(f"{len(differing)} of {len(stack.experiments)} experiments have other figures.")
    if differing or max(map(max, pauses.values())) > _MOST_SECONDS:
        raise click.ClickException("The run was not survived as promised.")


if __name__ == "__main__":
    main()
