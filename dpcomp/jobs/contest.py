"""Who enters the standard benchmarks, and how an entrant is audited and measured on them."""

import math
from collections.abc import Callable
from typing import Any, TypedDict

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.ensembles.clientens import ClientEns
from dpcomp.algorithms.publishing.common.base import Publisher
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.bench import audit
from dpcomp.bench.results import Measured, summarise, units_of
from dpcomp.bench.setting import Setting, TrialError
from dpcomp.jobs.standard import SEED, Benchmark, Case, benchmarks_of

# Classification ranks publishers: a scheme is a way to use one.
_FAMILIES = {"ranges": "ranges", "ensembles": "publishing", "resampling": "resampling"}
# One resampler alone would make no Pareto set.
_KDE_VARIANTS = ("kde:bandwidth=0.5", "kde:bandwidth=2", "kde:kernel=gaussian")


class CaseResult(TypedDict):
    errors: list[float]
    """For each sample. In classification, the share of records that are classified wrongly."""
    traded: float | None
    """The task's second figure, if it has one."""
    seconds: float
    """Processor time for each trial."""


def built_in_entrants() -> dict[str, str]:
    """The task of each label."""
    installed = {
        name: task for task, family in _FAMILIES.items() for name in registry.installed(family)
    }
    return installed | dict.fromkeys(_KDE_VARIANTS, "resampling")


def resolve_entrant(task: str, label: str) -> Algorithm:
    return registry.resolve(_FAMILIES[task], label)


def dimensions_of(algorithm: Algorithm) -> tuple[int, ...]:
    return algorithm.dimensions if isinstance(algorithm, RangeAlgorithm) else ()


def benchmarks_for(task: str, algorithm: Algorithm) -> list[Benchmark]:
    return benchmarks_of(task, dimensions_of(algorithm))


def cases_for(task: str, algorithm: Algorithm) -> list[Case]:
    return [case for benchmark in benchmarks_for(task, algorithm) for case in benchmark.cases]


def seconds_per_trial(algorithm: Algorithm) -> float:
    """A rough estimate, on a range-query case. It is infinite for the other tasks."""
    if not isinstance(algorithm, RangeAlgorithm):
        return math.inf
    return cases_for("ranges", algorithm)[-1].problem.seconds_per_trial(algorithm)


def audit_entrant(
    task: str, algorithm: Algorithm, epsilon: float = 1.0, **options: Any
) -> audit.Report:
    """On small inputs, and on every case that it would be ranked on."""
    assert isinstance(algorithm, RangeAlgorithm | Publisher)
    cases = [(c.title, c.problem, c.epsilon) for c in cases_for(task, algorithm) if c.epsilon]
    algorithm.warm_up()
    return audit.audit(algorithm, epsilon, cases, **options)


def measure(
    algorithm: Algorithm, case: Case, trials: int, on_trials: Callable[[int], object]
) -> CaseResult:
    """The very trials that the task's command runs with the case's options."""
    problem, task = case.problem, case.problem.task
    runner = ClientEns(publisher=algorithm) if isinstance(algorithm, Publisher) else algorithm
    if reason := problem.declined_by(runner):
        raise TrialError(reason)
    setting = Setting(problem, runner, case.epsilon, SEED)
    measured = Measured(runner.name, runner, case.epsilon)
    for sample, runs in enumerate(task.batch_sizes(trials)):
        measured.batches[sample] = setting.run_batch(sample, runs)
        on_trials(runs)
    (row,) = summarise(task, [measured], problem.samples)
    scores = units_of(measured, task.ranked_by, problem.samples).values()
    return CaseResult(
        errors=[1 - score if task.higher_is_better else score for score in scores],
        traded=row[task.traded_against] if task.traded_against else None,
        seconds=row["cpu_seconds"] / trials,
    )
