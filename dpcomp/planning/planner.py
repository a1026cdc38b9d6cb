"""Planning a run of any task. Every way in comes through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from dpcomp.bench.options import Options
from dpcomp.bench.plan import Plan, default_labels, make_plan
from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.bench.task import Conditions, Problem, Task, get_task
from dpcomp.errors import InputError, blame
from dpcomp.planning.common_options import SettleOptions, TaskOptions, levels_of, target_of
from dpcomp.planning.histogram_options import HistogramOptions
from dpcomp.planning.histograms import HistogramRun, bin_data
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.planning.sources import open_source, table_example
from dpcomp.planning.table_options import PERSON_REMEDY, PeopleOptions
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.noise import Floats
from dpcomp.released import task_of
from dpcomp.tables.histogram import Histogram
from dpcomp.wording import PublicNote, counted, listed

if TYPE_CHECKING:
    import pandas as pd

    from dpcomp.tables.table import Table


def options_of(task: Task) -> type[Options]:
    return task.options or (HistogramOptions if task.from_counts else TaskOptions)


def takes_counts(task: Task) -> bool:
    return options_of(task).takes_counts


def plan_run(task: Task, options: Any, context: RunContext) -> PlannedRun:
    run, takes_people = _plan_run(task, options, context), isinstance(options, PeopleOptions)
    protects_rows = task.problem_type.unit(run.plan.conditions[0]) == "row"
    if task.guarantee is Guarantee.NONE or isinstance(context.data, Histogram) or not protects_rows:
        return run
    from dpcomp.tables.identifiers import unit_notes

    notes = unit_notes(context.data, PERSON_REMEDY * takes_people)
    return replace(run, cautions=[*notes, *run.cautions])


def _plan_run(task: Task, options: Any, context: RunContext) -> PlannedRun:
    if task.plan:
        return cast(PlannedRun, task.plan(options, context))
    if task.from_counts:
        binned = bin_data(context.data, options)
        plan = plan_trials(task.from_counts(binned.histogram.counts), options, context)
        return HistogramRun(plan=plan, options=options, binned=binned)
    assert task.from_table
    if isinstance(context.data, Histogram):
        raise InputError("This data is counts. Give a table.")
    table = TableReader(context.data, options)
    plan = plan_trials(task.from_table(table, options), options, context)
    return _TableRun(plan=plan, options=options, table=table)


def plan_local(own: Task, source: Any, reading: Any, given: dict[str, Any]) -> PlannedRun:
    """For a command or a Python call, which may name files of this machine, and another task."""
    chosen = given.pop("task", None)
    task = get_task(task_of(str(chosen).strip().lower())) if chosen else own
    options = options_of(task).parse_local(**given)
    context = RunContext(open_source(source, reading), table_example(source), resolve_local)
    return plan_run(task, options, context)


def plan_trials(
    problem: Problem,
    options: TaskOptions,
    context: RunContext,
    conditions: Sequence[Conditions] = ({},),
) -> Plan:
    epsilons = None if problem.task.guarantee is Guarantee.NONE else levels_of(options)
    target, trials, seed = target_of(options), options.trials, options.seed
    if settles := isinstance(options, SettleOptions) and options.settle:
        # Whole batches, so that further trials only add to them.
        trials += -trials % problem.task.runs_per_sample
    with blame("algorithms"):
        labels = options.algorithms or default_labels(problem.task_name, target)
        plan = make_plan(
            problem, labels, epsilons, trials, seed, conditions, context.resolve, target=target
        )
    return replace(plan, settles=settles)


class TableReader:
    """Reads the columns that a task's options name, and keeps the notes on doing so."""

    def __init__(self, table: "Table", options: Options) -> None:
        self._table, self._options = table, options
        self.columns: list[str] = []
        self.notes: list[str] = []
        self.rows = 0

    def numbers(self, *options: str) -> Floats:
        """Rows × the columns that these options name, which must hold numbers."""
        frame = self.frame(*options)
        for option, kind in frame.dtypes.items():
            if kind != "float64":
                name = self._column_of(str(option))
                raise InputError(f"Column {name!r} holds no numbers. Choose another.", str(option))
        return frame.to_numpy(float)

    def frame(self, *options: str) -> "pd.DataFrame":
        """Numbers, dates and categories under the options' names, without incomplete rows."""
        import pandas as pd  # Counts need not wait for it.

        from dpcomp.tables.counting import read_records

        declared, columns = self._options.declared(), dict[str, Any]()
        for option in options:
            if declared[option].unset and not getattr(self._options, option):
                continue
            self.columns.append(name := self._column_of(option))
            try:
                records = read_records(self._table, [name], None, suggests_weight=False)
            except InputError as error:
                raise InputError(str(error), option) from error
            (variable,), values = records.variables, np.concatenate([x for (x,) in records.runs()])
            values[np.isinf(values)] = np.nan
            if variable.labels:
                codes = np.nan_to_num(values, nan=-1).astype(int)
                columns[option] = pd.Categorical.from_codes(codes, pd.Index(variable.labels))
            else:
                columns[option] = pd.to_datetime(values, unit="s") if variable.is_date else values
            self.notes += [note for note in records.notes if note not in self.notes]
        whole = pd.DataFrame(columns)
        if not (rows := len(complete := whole.dropna().reset_index(drop=True))):
            raise InputError(f"No row has a value in {listed(self.columns)}. Choose others.")
        if dropped := len(whole) - rows:
            self.notes.append(PublicNote(f"Dropped {counted(dropped, 'row')} that lack a value."))
        self.rows = rows
        return complete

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
    def data_notes(self) -> list[str]:
        return self.table.notes

    @property
    def details(self) -> dict[str, Any]:
        own = [x for x in self.options.declared().values() if x.name not in TaskOptions.declared()]
        texts = self.options.texts
        changed = [
            f"{each.title.lower()} {texts[each.name]}"
            for each in own
            if not each.control and texts[each.name] != each.text(each.default)
        ]
        return {"columns": self.table.columns, "records": self.table.rows, "changed": changed}
