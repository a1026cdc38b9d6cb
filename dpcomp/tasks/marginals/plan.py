"""A table and options become a table of codes, a workload and a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dpcomp.algorithms.marginals.common import workloads
from dpcomp.algorithms.marginals.common.table import MAX_VALUES, CodedTable, Workload
from dpcomp.errors import InputError, blame
from dpcomp.planning.common_options import delta_notes
from dpcomp.planning.planner import plan_trials
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.planning.table_options import cap_conditions, schema_notes
from dpcomp.privacy.noise import Ints
from dpcomp.tables.histogram import Histogram
from dpcomp.tables.people import People
from dpcomp.tasks.marginals.options import TableOptions
from dpcomp.tasks.marginals.problem import MarginalProblem
from dpcomp.wording import PublicNote, counted

if TYPE_CHECKING:
    from dpcomp.tables.schema import Schema
    from dpcomp.tables.table import Table

MAX_COLUMNS, MAX_CLASSES, TEST_SHARE = 500, 50, 0.2
_DRAFTED = (
    "The bins and categories were read from the data, which is not private. A real release would "
    "fix them beforehand, in a schema."
)


@dataclass(frozen=True, kw_only=True)
class MarginalRun(PlannedRun):
    options: TableOptions
    problem: MarginalProblem
    labels: dict[str, list[str]]
    """By column, the name of each code."""
    schema: "Schema"
    remarks: Sequence[str]

    @property
    def workload_words(self) -> str:
        tables = counted(len(self.problem.workload), "table")
        if self.options.tables:
            return f"{tables}, with the subtotals"
        return f"{tables} of {counted(len(self.problem.workload[0]), 'column')}"

    @property
    def headline(self) -> str:
        people = self.problem.people
        whose = f" of {counted(len(people), 'person')}" if people else ""
        records, columns = (
            counted(len(self.problem.table), "record"),
            counted(len(self.labels), "column"),
        )
        return f"{records}{whose} in {columns}; {self.workload_words}."

    @property
    def data_notes(self) -> Sequence[str]:
        return self.remarks

    @property
    def stored_options(self) -> dict[str, Any]:
        chosen = {"columns": list(self.options.columns)} if self.options.columns else {}
        return super().stored_options | chosen

    @property
    def details(self) -> dict[str, Any]:
        people = {"people": len(self.problem.people)} if self.problem.people else {}
        return people | {
            "columns": list(self.labels),
            "labels": list(self.labels.values()),
            # A database may reorder an object's keys.
            "schema": list(self.schema.entries.items()),
            "records": len(self.problem.table),
            "workload": self.workload_words,
            "subject": f"{counted(len(self.labels), 'column')}, {self.workload_words}",
            "changed": [self.options.texts[name] for name in ("ways", "tables", "bins", "person")],
        }


def plan_marginals(options: TableOptions, context: RunContext) -> MarginalRun:
    from dpcomp.tables.coded import code_table  # Other tasks need not wait for pandas to load.
    from dpcomp.tables.counting import read_people

    if isinstance(table := context.data, Histogram):
        raise InputError("This data is counts. Give a table.")
    options, tables = _with_names_found(options, table)
    schema, notes = _schema(options, table, tables)
    names, target = list(schema.entries), getattr(options, "target", None)
    coded = code_table(table, names, schema, MAX_VALUES)
    whole = CodedTable(tuple(map(len, coded.labels.values())), coded.codes)
    with blame("tables" if tables else "ways"):
        workload = _workload(options, tables, names)
        workloads.check_cells(whole.sizes, workload)
    owners = None
    if options.person:
        owners = (found := read_people(table, options.person)).codes[coded.is_kept]
        whole, owners = whole.take(np.flatnonzero(owners >= 0)), owners[owners >= 0]
        notes += found.notes
    if target:
        _check_target(target, coded.labels)
        notes.append(
            PublicNote(f"{TEST_SHARE:.0%} of the rows are held out, to test classifiers on.")
        )
    problem = _problem(whole, workload, owners, names.index(target) if target else None)
    protected = (len(problem.people), "person") if problem.people else (len(whole), "record")
    return MarginalRun(
        plan=plan_trials(problem, options, context, cap_conditions(options, problem.people)),
        options=options.changed(schema=options.schema and schema),
        problem=problem,
        labels=coded.labels,
        schema=schema,
        remarks=[*notes, *coded.notes],
        cautions=delta_notes(options.privacy_target, *protected),
    )


def _with_names_found(
    options: TableOptions, table: "Table"
) -> tuple[TableOptions, list[list[str]]]:
    """As the table spells them. Also the columns of each named table."""
    found: dict[str, Any] = {}
    for name in ("person", "target"):
        with blame(name):
            if given := getattr(options, name, None):
                found[name] = table.find(given)
    with blame("columns"):
        found["columns"] = (
            tuple(dict.fromkeys(table.find_all(options.columns))) if options.columns else ()
        )
    with blame("tables"):
        if options.tables and options.ways:
            raise InputError(
                "Give the number of columns in each table, or name the tables. Not both."
            )
        tables = workloads.named_tables(options.tables, table.find) if options.tables else []
    return options.changed(**found), tables


def _schema(
    options: TableOptions, table: "Table", tables: list[list[str]]
) -> tuple["Schema", list[str]]:
    """Of just the columns to release, in their order, with notes."""
    from dpcomp.tables.schema_drafts import draft_schema

    names = list(dict.fromkeys(name for each in tables for name in each)) or list(options.columns)
    if options.columns and {*names} != {*options.columns}:
        raise InputError("Named tables choose their own columns. Leave the columns out.", "columns")
    if options.person in names:
        raise InputError(
            f"{options.person} is both released and the person. Choose another.", "person"
        )
    if options.schema and not names:
        with blame("schema"):
            names = [x for x in map(table.find, options.schema.entries) if x != options.person]
    if len(names or table.names) > MAX_COLUMNS:
        raise InputError(f"Choose at most {MAX_COLUMNS} columns.", "columns")
    if options.schema:
        return options.schema.of_columns(names), [*map(PublicNote, schema_notes(options.schema))]
    with blame("columns"):
        schema, notes = draft_schema(table, names, options.bins, [options.person or ""])
    for name, entry in schema.entries.items() if not names else ():
        if isinstance(entry, list) and {str(each).lower() for each in entry} == {"train", "test"}:
            notes.append(PublicNote(f"Left out {name!r}, which marks training and test rows."))
            schema = schema.of_columns([each for each in schema.entries if each != name] or [name])
    return schema, [*notes, PublicNote(_DRAFTED)]


def _workload(options: TableOptions, tables: list[list[str]], names: list[str]) -> Workload:
    if tables:
        return workloads.with_subtotals(tables, names)
    return workloads.every_table(len(names), options.ways or min(workloads.WAYS, len(names)))


def _check_target(target: str, labels: dict[str, list[str]]) -> None:
    if target not in labels or len(labels) < 2:
        raise InputError(f"To predict {target}, release it and at least one more column.", "target")
    if len(labels[target]) > MAX_CLASSES:
        raise InputError(
            f"{target} has over {MAX_CLASSES} values. Choose another to predict.", "target"
        )


def _problem(
    whole: CodedTable, workload: Workload, owners: Ints | None, target: int | None
) -> MarginalProblem:
    """The rows are sorted, so that their order in the file changes no figure."""
    order = np.lexsort([*([] if owners is None else [owners]), *whole.codes[::-1]])
    whole, owners = whole.take(order), None if owners is None else owners[order]
    units = np.arange(len(whole)) if owners is None else np.unique(owners, return_inverse=True)[1]
    is_held, held_out = np.zeros(len(whole), bool), None
    if target is not None:
        # A person's rows stay together.
        count = int(units.max()) + 1
        if count < 1 / TEST_SHARE:
            raise InputError(
                "There are too few records to hold some out. Predict nothing.", "target"
            )
        is_held = np.random.default_rng(0).permutation(count)[units] < TEST_SHARE * count
        held_out = whole.take(np.flatnonzero(is_held))
    given = whole.take(np.flatnonzero(~is_held))
    people = None if owners is None else People.grouping(np.arange(len(given)), units[~is_held])
    return MarginalProblem(given, workload, people, held_out, target or 0)
