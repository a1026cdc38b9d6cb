"""The estimated and the measured processor time of a trial, on large data.

python benchmarks/estimates.py [ranges] [ensembles] [resampling]

The queue tells slow work from quick by these estimates. Each time, in seconds, is the mean of a
setting's first five trials, which share what the first prepares. Slow trials, and resampling's, run
once.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click
import numpy as np
import pandas as pd

from dpcomp.bench.setting import Setting
from dpcomp.bench.task import get_task
from dpcomp.planning.planner import options_of, plan_run
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source

Cases = Iterator[tuple[str, Any, dict[str, Any]]]
_LINE = "{:<24}{:<14}{:>10}{:>10}{:>7}"


def _ranges() -> Cases:
    rng = np.random.default_rng(0)
    # In 2D, 1,000 rounds are estimated at 20 minutes.
    for name, shape, rounds in ("1048576", (2**20,), 1000), ("1024x1024", (1024, 1024), 200):
        counts = rng.poisson(rng.gamma(0.5, 20, shape))
        yield name, counts, {"epsilons": 1}
        longer = {"epsilons": 1, "algorithms": f"mwem:rounds={rounds}"}
        yield f"{name}, {rounds} rounds", counts, longer


def _ensembles() -> Cases:
    for name, table in _tables(30_000, 300_000):
        yield name, table, {"target": "label", "epsilons": 1}


def _resampling() -> Cases:
    for name, table in _tables(10_000, 100_000):
        yield name, table, {"target": "label", "sites": 4}


def _tables(*sizes: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Five overlapping classes, in ten numeric columns."""
    rng = np.random.default_rng(0)
    for rows in sizes:
        labels = rng.integers(5, size=rows)
        values = rng.normal(size=(5, 10))[labels] + rng.normal(size=(rows, 10))
        table = pd.DataFrame(values.round(4)).add_prefix("x")
        yield f"{rows:,} rows", table.assign(label=[f"class {each}" for each in labels])


_CASES = {"ranges": _ranges, "ensembles": _ensembles, "resampling": _resampling}


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(_CASES)))
def main(tasks: tuple[str, ...]) -> None:
    click.echo(_LINE.format("data", "algorithm", "estimated", "measured", "ratio"))
    for task in map(get_task, tasks or _CASES):
        for name, data, given in _CASES[task.name]():
            options = options_of(task).parse_local(**given)
            plan = plan_run(task, options, RunContext(open_source(data, None), None)).plan
            for label, setting in plan.settings():
                estimated, measured = setting.seconds_per_trial, _measure(setting)
                what = " ".join([label.partition(":")[0], *map(str, setting.conditions.values())])
                figures = f"{estimated:.2f}", f"{measured:.2f}", f"{measured / estimated:.1f}"
                click.echo(_LINE.format(name, what, *figures))


def _measure(setting: Setting) -> float:
    # A seed of its own, so that no earlier setting has left its baselines behind.
    setting = replace(setting, seed=int(setting.key[:8], 16))
    trials = 1 if setting.problem.task_name == "resampling" or setting.seconds_per_trial > 5 else 5
    return float(np.mean([setting.run_batch(0, 1)["cpu_seconds"] for _ in range(trials)]))


if __name__ == "__main__":
    main()
