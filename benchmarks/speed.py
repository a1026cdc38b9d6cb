"""Every algorithm's time for 25 trials, beside the original engine's and beside a floor.

Run `dpcomp datasets import dpbench` first. Times include preparation and scoring, and not
compiling. The floor draws and scores one Laplace value for each cell. All runs on one core.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import click
import numpy as np

from dpcomp.algorithms import prepared
from dpcomp.bench.local import run_plan
from dpcomp.bench.plan import make_plan
from dpcomp.cli.output import print_table
from dpcomp.planning.runs import RunContext
from dpcomp.planning.sources import open_source
from dpcomp.tasks.ranges.metrics import query_errors
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import plan_ranges, range_algorithms
from dpcomp.tasks.ranges.problem import RangeProblem
from dpcomp.tasks.ranges.workload_files import open_workload
from tests.tasks.ranges import reference

_TRIALS = 25


@click.command(help=__doc__)
@click.option("--repeats", type=click.IntRange(1), default=5, help="The median is reported.")
def main(repeats: int) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for _, rows in itertools.groupby(reference.rows("speed.csv"), lambda row: row["dataset"]):
        _report(list(rows), repeats)


def _report(rows: list[reference.Reference], repeats: int) -> None:
    case = rows[0]
    originals = {row["algorithm"]: _TRIALS * float(row["cpu_seconds_per_trial"]) for row in rows}
    workload = open_workload(reference.workload_of(case))
    options = RangeOptions.parse(domain=case["domain"], workload=workload)
    problem = plan_ranges(options, RunContext(open_source(case["dataset"]))).plan.problem
    assert isinstance(problem, RangeProblem)
    floor = _median_seconds(repeats, _draw_and_score, problem)
    table = [["(floor)", f"{floor:.4f}", "1.0", "", ""]]
    for name, algorithm in range_algorithms().items():
        if not problem.declined_by(algorithm()):
            algorithm.warm_up()
            ours = _median_seconds(repeats, _run, problem, name, float(case["epsilon"]))
            original = originals.get(name.removesuffix("-dpbench"))
            table.append([name, f"{ours:.4f}", f"{ours / floor:,.1f}", *_against(original, ours)])
    whole = _median_seconds(repeats, _run_command, case, list(originals))
    table.append(["(whole process)", f"{whole:.2f}", "", *_against(sum(originals.values()), whole)])
    click.echo(f"\n{case['dataset']}, {case['domain']} cells, ε = {case['epsilon']}")
    print_table(["algorithm", "seconds", "floors", "original", "times faster"], table, "<>>>>")


def _against(original: float | None, ours: float) -> list[str]:
    return [f"{original:,.4g}", f"{original / ours:,.1f}"] if original else ["", ""]


def _median_seconds(repeats: int, work: Callable[..., None], *arguments: object) -> float:
    times = []
    for _ in range(repeats):
        prepared.forget()
        started = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _draw_and_score(problem: RangeProblem) -> None:
    generator = np.random.default_rng(0)
    for runs in problem.task.batch_sizes(_TRIALS):
        query_errors(problem.workload, generator.laplace(size=(runs, *problem.counts.shape)))


def _run(problem: RangeProblem, name: str, epsilon: float) -> None:
    (row,) = run_plan(make_plan(problem, [name], [epsilon], _TRIALS, seed=0), jobs=1)
    assert row["trials"] == _TRIALS, row["unranked"]


def _run_command(case: reference.Reference, names: list[str]) -> None:
    """All of the original's algorithms in one `dpcomp run`, from its start to its exit."""
    options = {
        "domain": case["domain"],
        "workload": reference.workload_of(case),
        "algorithms": ",".join(names),
        "epsilons": case["epsilon"],
        "jobs": 1,
        "format": "json",
    }
    command = [sys.executable, "-m", "dpcomp", "run", case["dataset"]]
    command += [f"--{name}={value}" for name, value in options.items()]
    rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert [row["trials"] for row in rows] == [_TRIALS] * len(names)


if __name__ == "__main__":
    main()
