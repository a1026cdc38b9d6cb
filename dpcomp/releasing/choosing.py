"""From the options to a product. It never sees the data, so no record can cause a refusal."""

from typing import cast

from dpcomp.algorithms.marginals.common import workloads
from dpcomp.algorithms.marginals.common.base import MarginalAlgorithm
from dpcomp.algorithms.marginals.common.junction_tree import linked, model_cells, unlinked
from dpcomp.algorithms.marginals.common.table import Workload, cells_of
from dpcomp.algorithms.ranges.common.post import RAW, WHOLE
from dpcomp.algorithms.ranges.common.workloads import default_workload, standard_workload
from dpcomp.errors import InputError
from dpcomp.releasing.columns import Column
from dpcomp.releasing.listed import MAKE_ROWS, MARGINALS, RANGES, listed_algorithm
from dpcomp.releasing.options import ReleaseOptions
from dpcomp.releasing.products import Histogram, Product, SyntheticRows, Tables
from dpcomp.tables.cells import fold
from dpcomp.tables.coded import MAX_SIZE
from dpcomp.tables.histogram import MAX_CELLS, fit_domain
from dpcomp.tables.names import split_columns


def product_of(options: ReleaseOptions) -> Product:
    schema, person = options.schema, fold(options.person or "")
    tables = workloads.named_tables(options.tables, schema.find) if options.tables else []
    names = [*map(schema.find, split_columns(list(schema.entries), options.columns))]
    if len({*names}) < len(names):
        raise InputError("Name each column once.", "columns")
    if (options.synthetic or options.ways) and not names:
        names = [name for name in schema.entries if fold(name) != person]
    names = list(dict.fromkeys([*names, *(name for table in tables for name in table)]))
    if not names or person in map(fold, names):
        raise InputError("Choose columns to release, and not the one that names the person.")
    axes = [Column.of(schema, name) for name in names]
    if options.synthetic or options.ways or tables:
        return _of_marginals(options, axes, tables)
    if len(axes) > 2:
        raise InputError("A histogram has one or two columns. For more, give tables: a*b*c.")
    shape = fit_domain(tuple(axis.cells for axis in axes), len(axes))
    # `auto` evens out neighbouring cells, and categories have no neighbours.
    usual = "identity" if any(each.axis.labels or each.takes_missing for each in axes) else "auto"
    ranges = standard_workload(options.workload or default_workload(shape), shape)
    return Histogram(
        axes, listed_algorithm(RANGES, options.algorithm or usual), options.post, ranges
    )


def _of_marginals(options: ReleaseOptions, axes: list[Column], tables: list[list[str]]) -> Tables:
    names, sizes = [axis.name for axis in axes], tuple(axis.cells for axis in axes)
    if options.workload:
        raise InputError("A workload is for a histogram. Leave it out.", "workload")
    if max(sizes) >= MAX_SIZE:
        raise InputError(f"Give each column under {MAX_SIZE:,} cells.", "schema")
    usual = "aim" if options.synthetic else "gaussian" if options.delta else "laplace"
    algorithm = cast(MarginalAlgorithm, listed_algorithm(MARGINALS, options.algorithm or usual))
    makes_rows = algorithm.name in MAKE_ROWS
    if options.synthetic and not makes_rows:
        raise InputError(f"{algorithm.name} makes no rows. Choose from {', '.join(MAKE_ROWS)}.")
    if options.post not in (posts := (WHOLE,) if makes_rows else (WHOLE, RAW)):
        raise InputError(f"For {algorithm.name}, post must be {' or '.join(posts)}.", "post")
    if tables:
        workload = workloads.with_subtotals(tables, names)
    else:
        workload = workloads.every_table(
            len(names), options.ways or min(workloads.WAYS, len(names))
        )
    _check_size(sizes, workload, is_fitted=not makes_rows and options.post != RAW)
    if reason := algorithm.declines(sizes, workload):
        raise InputError(f"{algorithm.name} cannot take this: {reason}.", "algorithm")
    named = tuple(dict.fromkeys(tuple(map(names.index, table)) for table in tables)) or workload
    kind = SyntheticRows if options.synthetic else Tables
    return kind(axes, algorithm, options.post, named, workload)


def _check_size(sizes: tuple[int, ...], workload: Workload, *, is_fitted: bool) -> None:
    workloads.check_cells(sizes, workload)
    if is_fitted:
        joined = model_cells(sizes, linked(unlinked(len(sizes)), filter(None, workload)))
        if max(joined, *(cells_of(sizes, columns) for columns in workload)) > MAX_CELLS:
            raise InputError(
                f"Making these tables add up takes a model of {joined:,} cells, and the limit is "
                f"{MAX_CELLS:,}. Choose fewer tables or bins, or the algorithm aim. "
                "With post none, they need not add up."
            )
