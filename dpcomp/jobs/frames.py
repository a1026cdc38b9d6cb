"""The Python interface: the commands' jobs, as functions that return DataFrames."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from dpcomp.bench.local import run_plan
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, Options, parse_jobs
from dpcomp.jobs.ranges import plan_ranges
from dpcomp.jobs.sources import describe, open_source
from dpcomp.jobs.workloads import open_workload

Source = str | os.PathLike[str] | pd.DataFrame | ArrayLike


def run(
    source: Source,
    *,
    columns: str | Sequence[str] | None = None,
    bounds: str | Sequence[Any] | None = None,
    domain: str | int | Sequence[int] | None = None,
    scale: int | None = None,
    workload: str | os.PathLike[str] | pd.DataFrame | None = None,
    algorithms: str | Iterable[str] | None = None,
    epsilons: str | float | Iterable[float] = EPSILONS,
    trials: int = TRIALS,
    seed: int = SEED,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Benchmark range-query algorithms, and return one row for each algorithm and epsilon.

    `source` is an example's name, a path, a DataFrame or Series of records, or an array of
    counts. The options are those of `dpcomp run`, as text or as values: `bounds=(0, 100)`,
    `domain=(64, 64)`. The result's `attrs["notes"]` says what was dropped, clamped or declined.

    Raises `InputError` for data or options that cannot be used.
    """
    options = Options.parse(
        columns=columns,
        bounds=bounds,
        domain=domain,
        scale=scale,
        algorithms=algorithms,
        epsilons=epsilons,
        trials=trials,
        seed=seed,
    )
    processes = parse_jobs(jobs)
    job = plan_ranges(open_source(source), options, open_workload(workload))
    frame = pd.DataFrame(run_plan(job.plan, processes))
    frame.attrs["notes"] = job.notes
    return frame


def inspect(source: Source) -> pd.DataFrame:
    """Show how data is read, with one row for each column.

    The result's `attrs` hold the number of `rows` and the `notes`.
    """
    description = describe(open_source(source))
    frame = pd.DataFrame(description.pop("columns"))
    frame.attrs.update(description)
    return frame
