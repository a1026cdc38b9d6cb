"""Every algorithm's time for 25 trials, beside the original engine's and beside a floor.

Run `dpcomp datasets import dpbench` first. Times include preparation and scoring, and not
compiling. The floor draws and scores one Laplace value for each cell. Those rows use one core.
The last table has whole processes, in processor time over that of `python -c "import numpy"`.
"""

import itertools
import json
import os
import resource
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
    by_dataset = itertools.groupby(reference.rows("speed.csv"), lambda row: row["dataset"])
    cases, cores = {name: list(rows) for name, rows in by_dataset}, os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    for rows in cases.values():
        _report(rows, repeats)
    os.sched_setaffinity(0, cores)
    commands = {"import numpy": ["-c", "import numpy"], "--help": ["-m", "dpcomp", "--help"]}
    _report_processes(commands | {name: _command(rows) for name, rows in cases.items()}, repeats)


def _report_processes(commands: dict[str, list[str]], repeats: int) -> None:
    rounds = [[*map(_processor_seconds, commands.values())] for _ in range(repeats)]
    medians = np.median(rounds, axis=0)
    table = [
        [x, f"{t:.2f}", f"{t / medians[0]:.1f}"] for x, t in zip(commands, medians, strict=True)
    ]
    click.echo()
    print_table(["process", "processor seconds", "units"], table, "<>>")


def _processor_seconds(arguments: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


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
    whole = _median_seconds(repeats, _run_command, rows)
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


def _command(rows: list[reference.Reference]) -> list[str]:
    """All of the original's algorithms in one `dpcomp run`."""
    case = rows[0]
    options = {
        "domain": case["domain"],
        "workload": reference.workload_of(case),
        "algorithms": ",".join(row["algorithm"] for row in rows),
        "epsilons": case["epsilon"],
        "jobs": 1,
        "format": "json",
    }
    return ["-m", "dpcomp", "run", case["dataset"], *(f"--{x}={y}" for x, y in options.items())]


def _run_command(rows: list[reference.Reference]) -> None:
    done = subprocess.run([sys.executable, *_command(rows)], check=True, capture_output=True)
    assert [row["trials"] for row in json.loads(done.stdout)] == [_TRIALS] * len(rows)


if __name__ == "__main__":
    main()
