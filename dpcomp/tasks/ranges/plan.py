"""Data and options become a histogram and a plan."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.post import RAW
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.workloads import (
    BY_COLUMNS,
    TABLE,
    default_workload,
    listed_workload,
    standard_workload,
)
from dpcomp.bench.plan import default_labels
from dpcomp.bench.statistics import nearest_level
from dpcomp.errors import blame
from dpcomp.export import figure_text
from dpcomp.planning.common_options import delta_notes
from dpcomp.planning.histograms import HistogramRun, bin_data
from dpcomp.planning.planner import plan_trials
from dpcomp.planning.runs import RunContext
from dpcomp.planning.table_options import cap_conditions, schema_notes, strict_label
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.targets import PURE, Target
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.baselines import lower_bound
from dpcomp.tasks.ranges.options import QueryOptions
from dpcomp.tasks.ranges.problem import RangeProblem
from dpcomp.tasks.ranges.workload_files import Ranges
from dpcomp.wording import PublicNote, counted, listed


@dataclass(frozen=True, kw_only=True)
class RangeRun(HistogramRun):
    options: QueryOptions
    advice: Sequence[str] = ()

    @property
    def headline(self) -> str:
        scale, workload = self.options.scale, self.options.texts["workload"]
        resampled = f", resampled to {scale:,}" if scale else ""
        people = self.binned.people
        whose = f", of {counted(len(people), 'person')}" if people else ""
        return f"{super().headline.removesuffix('.')}{resampled}{whose}; workload {workload}."

    @property
    def data_notes(self) -> list[str]:
        return [*super().data_notes, *map(PublicNote, [*self.advice, *self._bound])]

    @functools.cached_property
    def _bound(self) -> list[str]:
        plan, target = self.plan, self.plan.target
        assert isinstance(plan.problem, RangeProblem)
        if (
            target == PURE
            or self.binned.people
            or (at_one := lower_bound(plan.problem.workload)) is None
        ):
            return []
        epsilon = nearest_level(filter(None, plan.epsilons), 1)
        noise = AdditiveNoise.paid_from(Budget(target.allowance(target.guarantee, epsilon)), "all")
        # `lower_bound` is for Laplace noise at ε = 1, whose variance is 2.
        least = figure_text(at_one * math.sqrt(noise.variance / 2))
        return [
            f"At {target.words(epsilon)}, no unbiased linear mechanism with Gaussian noise has an "
            f"expected squared error below ({least} records)². Methods that adapt to the data can."
        ]

    @property
    def details(self) -> dict[str, Any]:
        people = {"people": len(self.binned.people)} if self.binned.people else {}
        file = getattr(self.options.workload, "file", None)
        return super().details | {"workload_file": file} | people


def range_algorithms() -> dict[str, type[RangeAlgorithm]]:
    installed = registry.installed(RangeProblem.task_name)
    return {name: each for name, each in installed.items() if issubclass(each, RangeAlgorithm)}


def default_algorithms(dimensions: int, target: Target = PURE) -> list[str]:
    known = range_algorithms()
    private = default_labels(RangeProblem.task_name, target)
    return [name for name in private if dimensions in known[name].dimensions]


def plan_ranges(options: QueryOptions, context: RunContext) -> RangeRun:
    binned = bin_data(context.data, options, options.schema, options.person)
    counts, people, target = binned.histogram.counts, binned.people, options.privacy_target
    workload, queries, advice = _workload(options, binned.histogram.axes)
    problem = RangeProblem(counts, queries, options.scale, people)
    labels = options.algorithms or default_algorithms(counts.ndim, target)
    if people:
        with blame("algorithms"):
            labels = [strict_label(problem.task_name, x, context.resolve) for x in labels]
    conditions = [
        {**capping, **({} if method == RAW else {"post": method})}
        for capping in cap_conditions(options, people)
        for method in options.post
    ]
    plan = plan_trials(problem, options.changed(algorithms=labels), context, conditions)
    # A schema's other columns are no part of the experiment, and must not be published with it.
    schema = options.schema and options.schema.of_columns(binned.columns)
    protected = (len(people), "person") if people else (problem.records, "record")
    return RangeRun(
        plan=plan,
        options=options.changed(workload=workload, schema=schema, person=binned.person),
        binned=binned,
        advice=[*advice, *schema_notes(schema)],
        cautions=delta_notes(target, *protected),
    )


def _workload(
    options: QueryOptions, axes: Sequence[Axis]
) -> tuple[str | Ranges, Workload, list[str]]:
    """With any advice on a better one."""
    shape = tuple(axis.cells for axis in axes)
    with blame("workload"):
        if isinstance(given := options.workload, Ranges):
            return given, listed_workload(given.lo, given.hi, shape), []
        typed, advice = (given or "").strip(), []
        if typed.lower() in ("", BY_COLUMNS):
            unordered = _without_order(axes)
            typed = TABLE if unordered and typed else default_workload(shape)
            if unordered and typed != TABLE:
                advice.append(
                    f"The categories of {listed(unordered)} have no order, so ranges of them "
                    f"mean little. To score the table as it is published, use --workload {TABLE}."
                )
        return typed.lower(), standard_workload(typed, shape), advice


def _without_order(axes: Sequence[Axis]) -> list[str]:
    if not (of_categories := [axis for axis in axes if len(axis.labels) > 1]):
        return []
    from dpcomp.tables.orders import have_no_order  # Counts need not wait for pandas to load.

    return [axis.name for axis in of_categories if have_no_order(axis.labels)]
