"""Data and options become a histogram and a plan."""

from dataclasses import dataclass
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.bench.plan import default_labels
from dpcomp.errors import blame
from dpcomp.planning.histograms import HistogramRun, bin_data
from dpcomp.planning.planner import plan_trials
from dpcomp.planning.runs import RunContext
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.problem import RangeProblem
from dpcomp.tasks.ranges.workload_files import Ranges
from dpcomp.tasks.ranges.workloads import default_workload, listed_workload, standard_workload


@dataclass(frozen=True, kw_only=True)
class RangeRun(HistogramRun):
    options: RangeOptions

    @property
    def headline(self) -> str:
        scale, workload = self.options.scale, self.options.texts["workload"]
        resampled = f", resampled to {scale:,}" if scale else ""
        return f"{super().headline.removesuffix('.')}{resampled}; workload {workload}."

    @property
    def details(self) -> dict[str, Any]:
        return super().details | {"workload_file": getattr(self.options.workload, "file", None)}


def range_algorithms() -> dict[str, type[RangeAlgorithm]]:
    installed = registry.installed(RangeProblem.task_name)
    return {name: each for name, each in installed.items() if issubclass(each, RangeAlgorithm)}


def default_algorithms(dimensions: int) -> list[str]:
    known = range_algorithms()
    private = default_labels(RangeProblem.task_name)
    return [name for name in private if dimensions in known[name].dimensions]


def plan_ranges(options: RangeOptions, context: RunContext) -> RangeRun:
    binned, workload = bin_data(context.data, options), options.workload
    shape = binned.histogram.counts.shape
    with blame("workload"):
        if isinstance(workload, Ranges):
            queries = listed_workload(workload.lo, workload.hi, shape)
        else:
            typed = (workload or "").strip() or default_workload(shape)
            workload, queries = typed.lower(), standard_workload(typed, shape)
    problem = RangeProblem(binned.histogram.counts, queries, options.scale)
    labels = options.algorithms or default_algorithms(len(shape))
    plan = plan_trials(problem, options.changed(algorithms=labels), context)
    return RangeRun(plan=plan, options=options.changed(workload=workload), binned=binned)
