"""A column of times, or an array of counts, becomes a stream and a plan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dpcomp.bench.plan import default_labels
from dpcomp.errors import InputError, blame
from dpcomp.planning.common_options import delta_notes
from dpcomp.planning.histogram_options import BinningOptions
from dpcomp.planning.histograms import Binned, bin_data
from dpcomp.planning.planner import plan_trials
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.planning.sources import Data
from dpcomp.planning.table_options import cap_conditions
from dpcomp.tables.histogram import Axis, Histogram
from dpcomp.tasks.stream.options import StreamOptions
from dpcomp.tasks.stream.problem import StreamProblem
from dpcomp.wording import PublicNote, counted

if TYPE_CHECKING:
    from dpcomp.tables.table import Table

_USUAL_STEPS, _BARS = 1024, 160
_ADAPTIVE_YARDSTICK = "offline:adaptive=true"
_UNITS = {"s": "second", "D": "day", "M": "month", "": "value"}


@dataclass(frozen=True, kw_only=True)
class StreamRun(PlannedRun):
    options: StreamOptions
    binned: Binned
    remarks: Sequence[str]

    @property
    def question(self) -> str:
        window = self.options.window
        return f"sums of the last {counted(window, 'step')}" if window else "running totals"

    @property
    def headline(self) -> str:
        counts, people = self.binned.histogram.counts, self.binned.people
        whose = f" of {counted(len(people), 'person')}" if people else ""
        steps = counted(len(counts), "step")
        return f"{counted(counts.sum(), 'record')}{whose} over {steps}; {self.question}."

    @property
    def data_notes(self) -> Sequence[str]:
        return self.remarks

    @property
    def stored_options(self) -> dict[str, Any]:
        """The usual algorithms stay unnamed, as another target has others."""
        chosen = {"algorithms": list(self.options.algorithms or ())}
        return super().stored_options | chosen | {"columns": list(self.binned.columns)}

    @property
    def details(self) -> dict[str, Any]:
        counts, (axis,) = self.binned.histogram.counts, self.binned.histogram.axes
        people = {"people": len(self.binned.people)} if self.binned.people else {}
        starts = np.arange(0, len(counts), math.ceil(len(counts) / _BARS))
        return people | {
            "columns": list(self.binned.columns),
            "time": axis.to_json(),
            "records": int(counts.sum()),
            "outline": np.add.reduceat(counts, starts).tolist(),
            "question": self.question,
            "subject": ", ".join([*self.binned.columns, self.question]),
            "changed": [self.options.texts[name] for name in ("steps", "window", "person")],
        }


def plan_stream(options: StreamOptions, context: RunContext) -> StreamRun:
    binned = _binned(context.data, options)
    counts, people, (axis,) = binned.histogram.counts, binned.people, binned.histogram.axes
    if (options.window or 0) > len(counts):
        raise InputError(
            f"The stream has {counted(len(counts), 'step')}. Choose a window within that.", "window"
        )
    problem, target = (
        StreamProblem(counts, options.window or len(counts), people),
        options.privacy_target,
    )
    usual = [*default_labels(problem.task_name, target), _ADAPTIVE_YARDSTICK]
    if target.is_rho:
        usual = [label for label in usual if not label.endswith("-gaussian")]
    chosen = options.changed(algorithms=options.algorithms or usual)
    protected = (len(people), "person") if people else (int(counts.sum()), "record")
    return StreamRun(
        plan=plan_trials(problem, chosen, context, cap_conditions(options, people)),
        options=options.changed(person=binned.person),
        binned=binned,
        remarks=[*binned.notes, *(_step_notes(axis) if binned.columns else ())],
        cautions=delta_notes(target, *protected),
    )


def _binned(data: Data, options: StreamOptions) -> Binned:
    is_counts = isinstance(data, Histogram)
    if isinstance(data, Histogram) and data.counts.ndim > 1:
        raise InputError("These counts have two dimensions. A stream has one count for each step.")
    time = options.columns if isinstance(data, Histogram) else _time_column(data, options)
    given = BinningOptions().changed(
        columns=time and (time,), weight=options.weight, bounds=options.bounds
    )

    def with_steps(steps: int | None) -> Binned:
        try:
            return bin_data(data, given.changed(domain=steps and (steps,)), None, options.person)
        except InputError as error:
            raise InputError(
                str(error), "steps" if error.field == "domain" else error.field
            ) from None

    if is_counts or options.steps:
        return with_steps(options.steps)
    (axis,) = (binned := with_steps(None)).histogram.axes
    # Steps of equal length, as far as the values allow.
    each = math.ceil(axis.values / _USUAL_STEPS) if axis.step else 0
    steps = math.ceil(axis.values / each) if each else _USUAL_STEPS
    return binned if steps == axis.cells or axis.lo == axis.hi else with_steps(steps)


def _time_column(table: "Table", options: StreamOptions) -> str:
    kinds = {each.name: each.type for each in table.describe().columns}
    if options.columns:
        with blame("columns"):
            if len(names := table.find_all(options.columns)) != 1 or kinds[names[0]] == "text":
                raise InputError("Choose one column, which holds dates or numbers.")
        return names[0]
    taken = {table.find(name) for name in (options.weight, options.person) if name}
    for kind in ("date", "number"):
        if len(found := [x for x in kinds if kinds[x] == kind and x not in taken]) == 1:
            return found[0]
        if found:
            raise InputError(
                f"Choose the column of times, from {', '.join(found[:40])}.", "columns"
            )
    raise InputError("No column holds dates or numbers, so there is no time to go by.", "columns")


def _step_notes(axis: Axis) -> list[str]:
    notes = []
    if axis.step and axis.values != axis.cells:
        about = "about " * bool(axis.values % axis.cells)
        length = axis.values / axis.cells * (axis.step if axis.unit else 1)
        notes.append(f"A step spans {about}{counted(length, _UNITS[axis.unit])}.")
    if not axis.unit:
        notes.append(
            f"Each value of {axis.name} is read as a time. If it is a step's count, give a column "
            "of times too, and this one as the weight."
        )
    return [*map(PublicNote, notes)]
