"""Planning a run of any task. Every way in comes through here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from dpcomp.bench.options import Options
from dpcomp.bench.plan import Plan, default_labels, make_plan
from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.bench.task import Problem, Task, get_task
from dpcomp.errors import InputError, blame
from dpcomp.planning.common_options import TaskOptions
from dpcomp.planning.histogram_options import BinningOptions, HistogramOptions
from dpcomp.planning.histograms import HistogramRun, bin_data
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.planning.sources import open_source, table_example
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats
from dpcomp.released import task_of
from dpcomp.tables.histogram import Histogram
from dpcomp.wording import PublicNote, counted, listed

if TYPE_CHECKING:
    from dpcomp.tables.table import Table


def options_of(task: Task) -> type[Options]:
    return task.options or (HistogramOptions if task.from_counts else TaskOptions)


def takes_counts(task: Task) -> bool:
    return issubclass(options_of(task), BinningOptions)


def plan_run(task: Task, options: Any, context: RunContext) -> PlannedRun:
    if task.plan:
        return cast(PlannedRun, task.plan(options, context))
    if task.from_counts:
        binned = bin_data(context.data, options)
        plan = plan_trials(task.from_counts(binned.histogram.counts), options, context)
        return HistogramRun(plan=plan, options=options, binned=binned)
    assert task.from_table, f"the task {task.name} has no from_table"
    if isinstance(context.data, Histogram):
        raise InputError("This data is counts. Give a table.")
    table = TableReader(context.data, options)
    plan = plan_trials(task.from_table(table, options), options, context)
    return _TableRun(plan=plan, options=options, table=table)


def plan_local(own: Task, source: Any, reading: Any, given: dict[str, Any]) -> PlannedRun:
    """For a command or a Python call, which may name files of this machine, and another task."""
    chosen = given.pop("task", None)
    task = get_task(task_of(chosen.strip().lower())) if chosen else own
    options = options_of(task).parse_local(**given)
    context = RunContext(open_source(source, reading), table_example(source), resolve_local)
    return plan_run(task, options, context)


def plan_trials(problem: Problem, options: TaskOptions, context: RunContext) -> Plan:
    epsilons = None if problem.task.guarantee is Guarantee.NONE else options.epsilons
    with blame("algorithms"):
        labels = options.algorithms or default_labels(problem.task_name)
        return make_plan(
            problem, labels, epsilons, options.trials, options.seed, resolve=context.resolve
        )


class TableReader:
    """Reads the columns that a task's options name, and keeps the notes on doing so."""

    def __init__(self, table: "Table", options: Options) -> None:
        self._table, self._options = table, options
        self.columns: list[str] = []
        self.notes: list[str] = []
        self.rows = 0

    def numbers(self, *options: str) -> Floats:
        """Rows × the columns that these options name, without the rows that lack a value."""
        names = [*map(self._column_of, options)]
        with blame(options[0] if len(options) == 1 else ""):
            read = self._table.numbers(names)
        values: Floats = read.values[np.isfinite(read.values).all(axis=1)]
        if not len(values):
            raise InputError(f"No row has a number in {' and '.join(names)}. Choose others.")
        self.columns, self.rows = [*self.columns, *names], len(values)
        self.notes += read.notes
        if dropped := len(read.values) - len(values):
            self.notes.append(PublicNote(f"Dropped {counted(dropped, 'row')} that lack a value."))
        return values

    def _column_of(self, option: str) -> str:
        with blame(option):
            if not (name := getattr(self._options, option)):
                raise InputError(f"Choose the column “{option}”, from {listed(self._table.names)}.")
            return self._table.find(name)


@dataclass(frozen=True, kw_only=True)
class _TableRun(PlannedRun):
    table: TableReader

    @property
    def headline(self) -> str:
        return f"{counted(self.table.rows, 'record')} of {', '.join(self.table.columns)}."

    @property
    def notes(self) -> list[str]:
        return [*self.options.notes, *self.table.notes, *map(PublicNote, self.plan.notes)]

    @property
    def details(self) -> dict[str, Any]:
        return {"columns": self.table.columns, "records": self.table.rows}
