"""Who enters the standard benchmarks, and how each is audited and measured on them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench import audit
from dpcomp.bench.plan import Plan
from dpcomp.bench.results import Measured, ranking_units, summarise, units_of
from dpcomp.bench.setting import TrialError
from dpcomp.bench.task import get_task
from dpcomp.bundled import examples
from dpcomp.errors import InputError
from dpcomp.planning.benchmarks import Benchmark, BenchmarkCase, benchmark_sets, benchmarks_of
from dpcomp.released import TASK_COMMANDS


class CaseResult(TypedDict):
    errors: list[float]
    """For each sample. In classification, the share of records that are classified wrongly."""
    traded: float | None
    """The task's second figure, if it has one."""
    seconds: float
    """Processor time for each trial."""


def built_in_contestants() -> dict[str, str]:
    """The task of each label. Those of another package's task start with its name and a point."""
    found: dict[str, str] = {}
    for task, own in benchmark_sets().items():
        for name in (*registry.installed(own.family or task), *own.variants):
            if get_task(task).problem_type.objection(name):
                continue
            found[f"{task}.{name}" if name in found or task not in TASK_COMMANDS else name] = task
    return found


def resolve_contestant(task: str, label: str) -> Algorithm:
    family = get_task(task).part("benchmarks").family or task
    return registry.resolve(family, label.removeprefix(f"{task}."))


def dimensions_of(algorithm: Algorithm) -> tuple[int, ...]:
    return getattr(algorithm, "dimensions", ())


def problems_of(algorithm: Algorithm) -> tuple[str, ...]:
    return getattr(algorithm, "problems", ())


def kinds_of(algorithm: Algorithm) -> tuple[int | str, ...]:
    return *dimensions_of(algorithm), *problems_of(algorithm)


def benchmarks_for(task: str, algorithm: Algorithm) -> list[Benchmark]:
    return benchmarks_of(task, kinds_of(algorithm))


def cases_for(task: str, algorithm: Algorithm) -> list[BenchmarkCase]:
    return [case for benchmark in benchmarks_for(task, algorithm) for case in benchmark.cases]


def seconds_per_trial(task: str, algorithm: Algorithm) -> float:
    """A rough estimate. It is infinite where the cases are tables, which are slow to load."""
    last = cases_for(task, algorithm)[-1]
    return last.problem.seconds_per_trial(algorithm) if last.source in examples() else math.inf


def audit_contestant(
    task: str,
    algorithm: Algorithm,
    epsilon: float = 1.0,
    on: Sequence[BenchmarkCase] = (),
    **options: Any,
) -> audit.Report:
    """On small inputs, and on every case that it would be ranked on, or else `on` these."""
    if not (stages := get_task(task).part("audit")):
        raise InputError(f"The task {task} has no audit.")
    cases = [(c.title, c.problem, c.epsilon) for c in on or cases_for(task, algorithm) if c.epsilon]
    algorithm.warm_up()
    return audit.audit(stages, algorithm, epsilon, cases, **options)


def entered_label(task: str, label: str) -> str:
    """That of the algorithm which runs a contestant."""
    return str(
        get_task(task).part("benchmarks").entered_label.format(label.removeprefix(f"{task}."))
    )


def plan_case(label: str, algorithm: Algorithm, case: BenchmarkCase, benchmark: Benchmark) -> Plan:
    """The very trials that the task's command runs with the case's options."""
    entered = case.problem.task.part("benchmarks").as_entered(algorithm)
    if reason := case.problem.declined_by(entered):
        raise TrialError(f"on {case.title}, {reason}")
    algorithms = {entered_label(case.task, label): entered}
    plan = replace(case.plan, epsilons=[case.epsilon], target=benchmark.target)
    return replace(plan, algorithms=algorithms, declined={}, trials=benchmark.trials)


def case_result(benchmark: Benchmark, measured: Measured, samples: int | None) -> CaseResult:
    task, other = get_task(benchmark.task), benchmark.score
    (row,) = summarise(task, [measured], samples)
    units = units_of(measured, other, samples) if other else ranking_units(task, measured, samples)
    scores = units.values()
    return CaseResult(
        errors=[1 - score if task.higher_is_better else score for score in scores],
        traded=row[task.traded_against] if task.traded_against else None,
        seconds=row["cpu_seconds"] / row["trials"],
    )
