"""Each algorithm's time and memory at DPBench's largest domains, and at ten times the cells.

Run `dpcomp datasets import dpbench` first. The larger histograms stretch the same shape and records
over more cells. Each figure comes from a `dpcomp run` process of its own, at ε = 0.1.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from dpcomp.algorithms.ranges.common.workloads import default_workload, standard_workload
from dpcomp.bundled.dpbench import published
from dpcomp.cli.output import print_table
from dpcomp.privacy.noise import Ints
from dpcomp.tasks.ranges.plan import range_algorithms

_LARGER = {"hepth": 40_960, "twitter": 810}


@click.command(help=__doc__)
@click.option("--trials", type=click.IntRange(1), default=25, show_default=True)
def main(trials: int) -> None:
    for dataset, side in _LARGER.items():
        counts = published()[dataset].histogram().counts
        sizes = [counts, _stretched(counts, side)]
        table = [
            _row(name, sizes, trials)
            for name, algorithm in range_algorithms().items()
            if counts.ndim in algorithm.dimensions
        ]
        click.echo(f"\n{dataset.upper()}, {sizes[0].size:,} cells and then {sizes[1].size:,}")
        print_table(["algorithm", "seconds", "MB", "seconds", "MB", "growth"], table, "<>>>>>")


def _stretched(counts: Ints, side: int) -> Ints:
    shares = counts[np.ix_(*[np.arange(side) * len(counts) // side] * counts.ndim)]
    drawn = np.random.default_rng(0).multinomial(counts.sum(), shares.ravel() / shares.sum())
    return drawn.reshape(shares.shape)


def _row(name: str, sizes: list[Ints], trials: int) -> list[str]:
    algorithm, row, times = range_algorithms()[name](), [name], []
    algorithm.warm_up()
    for counts in sizes:
        if algorithm.declines(standard_workload(default_workload(counts.shape), counts.shape)):
            row += ["declines", ""]
            continue
        seconds, megabytes = _measure(name, counts, trials)
        times.append(seconds)
        row += [f"{seconds:.3f}", f"{megabytes:.0f}"]
    return [*row, f"{times[1] / times[0]:.1f}" if len(times) == 2 else ""]


def _measure(name: str, counts: Ints, trials: int) -> tuple[float, float]:
    """The trials' processor seconds, and the whole process's peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "counts.npy"), Path(folder, "rows.json")
        np.save(source, counts)
        command = [sys.executable, "-m", "dpcomp", "run", str(source), f"--algorithms={name}"]
        command += ["--epsilons=0.1", f"--trials={trials}", "--jobs=1", "--format=json"]
        with output.open("w") as stdout:
            process = subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        (row,) = json.loads(output.read_text())
    assert row["trials"] == trials, row["unranked"]
    return row["cpu_seconds"], usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    main()
