"""Jobs for the tasks that other packages add. They start from counts, as range queries do."""

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Guarantee
from dpcomp.bench.plan import Resolve, default_labels, make_plan
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.task import Task, installed_tasks
from dpcomp.errors import InputError, blame
from dpcomp.jobs.options import Options
from dpcomp.jobs.ranges import RangeJob, bin_data, plan_ranges
from dpcomp.jobs.sources import Data
from dpcomp.jobs.workloads import Ranges


def plugged_tasks() -> dict[str, Task]:
    return {name: task for name, task in installed_tasks().items() if task.from_counts}


def plan_counts(
    task_name: str | None,
    data: Data,
    options: Options,
    workload: str | Ranges | None = None,
    resolve: Resolve = registry.resolve,
) -> RangeJob:
    """Range queries, unless another task is named."""
    name = (task_name or RangeProblem.task_name).strip().lower()
    if name == RangeProblem.task_name:
        return plan_ranges(data, options, workload, resolve)
    if not (task := plugged_tasks().get(name)):
        known = ", ".join([RangeProblem.task_name, *plugged_tasks()])
        raise InputError(f"There is no task “{name}” on counts. Choose from {known}.", "task")
    for option, value in (("workload", workload), ("scale", options.scale)):
        if value:
            raise InputError(f"Only range queries have a {option}. Leave it out.", option)
    assert task.from_counts
    binned = bin_data(data, options)
    problem = task.from_counts(binned.histogram.counts)
    epsilons = None if task.guarantee is Guarantee.NONE else options.epsilons
    with blame("algorithms"):
        labels = options.algorithms or default_labels(name)
        plan = make_plan(problem, labels, epsilons, options.trials, options.seed)
    return RangeJob(plan, binned, options, workload="")
