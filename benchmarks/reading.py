"""Ten million rows to a 256 x 256 histogram, beside plain chunked `pandas.read_csv`.

python benchmarks/reading.py

Each is timed in a process of its own, after its imports. pandas only reads, and bins nothing.
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
import pandas as pd

from dpcomp.planning.histograms import bin_data
from dpcomp.tables.opening import open_table
from dpcomp.tasks.ranges.options import RangeOptions

_AT_ONCE = 500_000


def _write(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for start in range(0, rows, _AT_ONCE):
            points = rng.normal([40, -100], [8, 20], (min(_AT_ONCE, rows - start), 2)).round(5)
            pd.DataFrame(points, columns=["x", "y"]).to_csv(file, header=not start, index=False)


def _pandas(path: Path) -> int:
    return sum(map(len, pd.read_csv(path, chunksize=_AT_ONCE)))


def _dpcomp(path: Path) -> int:
    options = RangeOptions(columns="x,y", domain=(256, 256))
    return int(bin_data(open_table(path), options).histogram.counts.sum())


def _measured(read: Callable[[Path], int], path: Path) -> tuple[int, float, float]:
    start = time.perf_counter()
    rows = read(path)
    return (
        rows,
        time.perf_counter() - start,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
    )


@click.command(help=__doc__)
@click.option("--rows", default=10_000_000, show_default=True)
@click.option("--rounds", default=3, show_default=True)
def main(rows: int, rounds: int) -> None:
    spawning = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawning, max_tasks_per_child=1) as apart,
    ):
        apart.submit(_write, path := Path(folder, "points.csv"), rows).result()
        click.echo(f"{path.stat().st_size / 1e6:,.0f} MB")
        for read in [_pandas, _dpcomp] * rounds:
            counted, seconds, peak = apart.submit(_measured, read, path).result()
            click.echo(f"{read.__name__[1:]:8}{counted:12,} rows{seconds:7.2f} s{peak:6.0f} MB")


if __name__ == "__main__":
    main()
