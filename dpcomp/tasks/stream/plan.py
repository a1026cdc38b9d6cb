"""A column of times, or an array of counts, becomes a stream and a plan."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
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

_USUAL_STEPS, _LEAST_DAYS, _BARS = 1024, 3, 160
_ADAPTIVE_YARDSTICK = "offline:adaptive=true"
_UNITS = {"s": "second", "D": "day", "M": "month", "": "value"}
_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_TIME_IN_TEXT = re.compile(r"\d:\d\d|\d{4}-?[WQ]\d")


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
    counts, people = binned.histogram.counts, binned.people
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
        remarks=[*binned.notes, *_time_notes(context.data, binned, options)],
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

    def with_steps(steps: int | None, **more: Any) -> Binned:
        try:
            asked = given.changed(domain=steps and (steps,), **more)
            return bin_data(data, asked, None, options.person)
        except InputError as error:
            raise InputError(
                str(error), "steps" if error.field == "domain" else error.field
            ) from None

    if is_counts or options.steps:
        return with_steps(options.steps)
    (axis,) = (binned := with_steps(None)).histogram.axes
    if axis.unit in ("s", "D"):
        first, last = (np.datetime64(str(axis.end(end)), "D") for end in (axis.lo, axis.hi))
        if _LEAST_DAYS <= (days := int((last - first).astype(int)) + 1) <= _USUAL_STEPS:
            daily = with_steps(days, bounds=options.bounds or [(first, last)])
            # The first look's say whether the bounds were read from the data.
            kept = [x for x in binned.histogram.notes if "each cell holds" not in x]
            return replace(daily, histogram=replace(daily.histogram, notes=tuple(kept)))
    # Steps of equal length, as far as the values allow.
    each = math.ceil(axis.values / _USUAL_STEPS) if axis.step else 0
    steps = math.ceil(axis.values / each) if each else _USUAL_STEPS
    return binned if steps == axis.cells or axis.lo == axis.hi else with_steps(steps)


def _time_column(table: "Table", options: StreamOptions) -> str:
    kinds = {each.name: each.type for each in table.describe().columns}
    if options.columns:
        with blame("columns"):
            names = table.find_all(options.columns)
            _refuse_unread_times(table, [x for x in names if kinds[x] == "text"])
            if len(names) != 1 or kinds[names[0]] == "text":
                raise InputError("Choose one column, which holds dates or numbers.")
        return names[0]
    if getattr(table, "has_times_as_index", False) and "date" not in kinds.values():
        raise InputError(
            "The times are this data's index, which is not read. Give its reset_index(), and name "
            "any column of counts as the weight.",
            "columns",
        )
    taken = {table.find(name) for name in (options.weight, options.person) if name}
    if not (found := [x for x in kinds if kinds[x] == "date" and x not in taken]):
        _refuse_unread_times(table, [x for x in kinds if kinds[x] == "text"])
        found = [x for x in kinds if kinds[x] == "number" and x not in taken]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"Choose the column of times, from {', '.join(found[:40])}.", "columns")
    raise InputError("No column holds dates or numbers, so there is no time to go by.", "columns")


def _refuse_unread_times(table: "Table", texts: Sequence[str]) -> None:
    """Or some column of numbers would be taken for the time."""
    for name, cells in zip(texts, table.first_cells(texts, 3), strict=True):
        if cells and all(map(_TIME_IN_TEXT.search, cells)):
            raise InputError(
                f"The times in {name!r}, such as {cells[0][:40]!r}, cannot be read. Write them as "
                "2024-01-31 18:00, or choose a column of numbers as the time.",
                "columns",
            )


def _time_notes(data: Data, binned: Binned, options: StreamOptions) -> list[str]:
    if isinstance(data, Histogram):
        return []
    counts, (axis,), notes = binned.histogram.counts, binned.histogram.axes, list[str]()
    if axis.step and (axis.values != axis.cells or axis.step > 1):
        notes.append(f"A step spans {_duration(axis)}.")
    if options.bounds:
        notes.append("The unit of time was read from the data, which is not private.")
    if not axis.unit:
        notes.append(
            f"Each value of {axis.name} is read as a time. If it is a step's count, give a column "
            "of times too, and this one as the weight."
        )
    elif counts.max() == 1 and not options.weight:
        figures = (x.name for x in data.describe().columns if x.type == "number")
        if figure := next((name for name in figures if name != binned.person), None):
            hint = f"Each row is one record. If {figure} counts them, give it as the weight."
            return [*map(PublicNote, notes), hint]
    return [*map(PublicNote, notes)]


def _duration(axis: Axis) -> str:
    length, unit = axis.values / axis.cells * (axis.step if axis.unit else 1), _UNITS[axis.unit]
    if unit == "second":
        unit = next(name for name, seconds in _SECONDS.items() if length >= seconds)
        length /= _SECONDS[unit]
    return f"about {length:,.1f} {unit}s" if length % 1 else counted(length, unit)
