"""The data and options that these tests evaluate, and the figures that they should give."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dpcomp

# By name, so that these tests do not slow down as algorithms are added.
ALGORITHMS_1D = ["identity", "uniform", "hb", "h", "privelet", "partition"]
ALGORITHMS_2D = ["identity", "uniform", "hb", "privelet", "ugrid", "agrid", "quadtree"]

_SHORT = {"epsilons": "0.1,1", "trials": "12", "seed": "7"}
PLAIN = _SHORT | {"columns": "income", "domain": "128", "algorithms": ",".join(ALGORITHMS_1D)}
RESAMPLED = _SHORT | {
    "columns": "age,hours",
    "domain": "16x16",
    "scale": "5000",
    "algorithms": ",".join(ALGORITHMS_2D),
}
# Takes a worker many leases, so that it can be caught between the first and the last.
LONG = PLAIN | {"domain": "4096", "trials": "100"}

Rows = list[dict[str, Any]]


def people() -> pd.DataFrame:
    generator, count = np.random.default_rng(0), 3000
    return pd.DataFrame(
        {
            "age": generator.binomial(90, 0.45, count),
            "hours": generator.poisson(38, count),
            "income": generator.lognormal(10, 0.5, count).round(2),
        }
    )


def flags(options: Mapping[str, str]) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items()]


def figures(rows: Iterable[Mapping[Any, Any]]) -> Rows:
    """Everything but the time taken."""
    return [{key: row[key] for key in row if key != "cpu_seconds"} for row in rows]


def expected(file: Path, options: Mapping[str, str]) -> Rows:
    """What the Python function gives, in this process and undisturbed."""
    return _run(file, **options)


@functools.cache
def _run(file: Path, **options: Any) -> Rows:
    frame = dpcomp.run(file, jobs=1, **options)
    settings = len(options["algorithms"].split(",")) * len(options["epsilons"].split(","))
    assert frame["trials"].tolist() == [int(options["trials"])] * settings
    return figures(frame.astype(object).where(frame.notna(), None).to_dict("records"))
