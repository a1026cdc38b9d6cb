"""The options of marginals."""

from dpcomp.algorithms.marginals.common.workloads import MAX_WAYS, WAYS, tables_text
from dpcomp.bench.options import column, option
from dpcomp.planning.common_options import (
    DeltaOptions,
    SettleOptions,
    TargetOptions,
    TaskOptions,
    delta_option,
    epsilons_option,
    parse_columns,
    trials_option,
)
from dpcomp.planning.table_options import PeopleOptions, SchemaOptions
from dpcomp.privacy.targets import USUAL_DELTA

EPSILONS, TRIALS = (0.1, 0.3, 1.0, 3.0, 10.0), 5
BINS = 20


class TableOptions(DeltaOptions, TaskOptions, SchemaOptions, PeopleOptions):
    """What an experiment and the adviser share."""

    columns: str | tuple[str, ...] = option(
        (),
        "The columns to release. With none chosen, it takes all but identifiers.",
        shape="A,B,...",
        control="columns",
        parse=parse_columns,
        is_essential=True,
    )
    ways: int | None = option(
        None,
        "The error is measured on every table of so many columns.",
        label="Columns in each table",
        shape="K",
        unset=str(WAYS),
        low=1,
        high=MAX_WAYS,
        is_essential=True,
    )
    tables: str | None = option(
        None,
        "In place of that, named tables with their subtotals, as in age*sex, sex*region*job.",
        label="Or these tables",
        shape="A*B,...",
        parse=tables_text,
        is_essential=True,
    )
    bins: int = option(
        BINS, "The most bins of a number or date, without a schema.", low=1, high=1000
    )
    delta: float | None = delta_option(USUAL_DELTA)


class MarginalOptions(TableOptions, TargetOptions, SettleOptions):
    """Compare ways to release cross-tabulations of SOURCE, or a synthetic copy of it.

    SOURCE is a table or a labelled example's name. With --delta 0, only pure algorithms run.

    \b
    dpcomp marginals adult
    dpcomp marginals people.csv --tables age*sex,sex*region*job --schema schema.json
    dpcomp marginals adult --ways 3 --columns age,sex,education,income --target income
    """

    target: str | None = column(
        "A classifier learns this column from the synthetic rows, and is tested on real ones.",
        label="Column to predict",
        unset="none",
        is_essential=True,
    )
    epsilons: tuple[float, ...] = epsilons_option(EPSILONS)
    trials: int = trials_option(TRIALS)
