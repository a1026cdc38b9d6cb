"""The range-query job: data and options become a histogram and a plan."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.bench.plan import Plan, Resolve, default_labels, make_plan
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.ranges.workloads import default_workload, listed_workload, standard_workload
from dpcomp.errors import InputError, blame
from dpcomp.jobs.options import Options, bounds_text
from dpcomp.jobs.sources import Data
from dpcomp.jobs.workloads import Ranges
from dpcomp.tables.binning import bin_records, tighter_bounds
from dpcomp.tables.histogram import Histogram, domain_text
from dpcomp.wording import PublicNote

if TYPE_CHECKING:
    from dpcomp.tables.table import Table

OF_TABLES = ("columns", "weight", "bounds")
"""The options that mean nothing for counts."""


@dataclass(frozen=True)
class Binned:
    histogram: Histogram
    columns: tuple[str, ...] = ()
    tighter_bounds: str | None = None
    """Bounds to offer, as they are typed, where outliers crowd the records into one cell."""

    @property
    def notes(self) -> list[str]:
        notes = list(self.histogram.notes)
        if self.tighter_bounds:
            notes.append(
                f"Nearly all records share one cell. Try the bounds {self.tighter_bounds}."
            )
        return notes


@dataclass(frozen=True)
class RangeJob:
    plan: Plan
    binned: Binned
    options: Options
    workload: str

    @property
    def notes(self) -> list[str]:
        return [*self.options.notes, *self.binned.notes, *map(PublicNote, self.plan.notes)]

    @property
    def binning(self) -> dict[str, Any]:
        """The options that decided the counts, as the command line spells them."""
        options = self.options
        return {
            "columns": list(self.binned.columns),
            **({"weight": options.weight} if options.weight else {}),
            "bounds": bounds_text(options.bounds or ()),
            "domain": domain_text(options.domain or ()),
            "scale": str(options.scale or ""),
            "workload": self.workload,
        }

    @property
    def headline(self) -> str:
        counts, scale = self.binned.histogram.counts, self.options.scale
        resampled = f", resampled to {scale:,}" if scale else ""
        workload = f"; workload {self.workload}" if self.workload else ""
        domain = domain_text(counts.shape)
        return f"{counts.sum():,} records in a domain of {domain}{resampled}{workload}."


def range_algorithms() -> dict[str, type[RangeAlgorithm]]:
    installed = registry.installed(RangeProblem.task_name)
    return {name: each for name, each in installed.items() if issubclass(each, RangeAlgorithm)}


def default_algorithms(dimensions: int) -> list[str]:
    known = range_algorithms()
    private = default_labels(RangeProblem.task_name)
    return [name for name in private if dimensions in known[name].dimensions]


def plan_ranges(
    data: Data,
    options: Options,
    workload: str | Ranges | None = None,
    resolve: Resolve = registry.resolve,
) -> RangeJob:
    binned = bin_data(data, options)
    shape = binned.histogram.counts.shape
    with blame("workload"):
        if isinstance(workload, Ranges):
            name, queries = workload.name, listed_workload(workload.lo, workload.hi, shape)
        else:
            typed = (workload or "").strip() or default_workload(shape)
            name, queries = typed.lower(), standard_workload(typed, shape)
    problem = RangeProblem(binned.histogram.counts, queries, options.scale)
    with blame("algorithms"):
        labels = options.algorithms or default_algorithms(len(shape))
        plan = make_plan(
            problem, labels, options.epsilons, options.trials, options.seed, resolve=resolve
        )
    return RangeJob(plan, binned, options, name)


def bin_data(data: Data, options: Options) -> Binned:
    if isinstance(data, Histogram):
        for option in OF_TABLES:
            if getattr(options, option):
                raise InputError(f"This data is counts already. Leave the {option} out.", option)
        return Binned(data.coarsened(options.domain) if options.domain else data)
    from dpcomp.tables.counting import read_records  # Counts need not wait for pandas to load.

    with blame("weight"):
        weight = data.find(options.weight) if options.weight else None
    with blame("columns"):
        names = _find_columns(data, options.columns, weight)
    records = read_records(data, names, weight)
    histogram = bin_records(records, options.bounds, options.domain)
    offer = None if options.bounds else tighter_bounds(histogram, records)
    return Binned(histogram, names, bounds_text(offer) if offer else None)


def _find_columns(
    table: "Table", given: str | tuple[str, ...] | None, weight: str | None
) -> tuple[str, ...]:
    names = table.find_all(given) if given else (_obvious_column(table, weight),)
    if not 1 <= len(names) <= 2:
        raise InputError(f"Choose one or two columns, not {len(names)}.")
    if len(set(names)) < len(names):
        raise InputError(f"{names[0]} is chosen twice. Choose two different columns, or one.")
    if weight in names:
        raise InputError(f"{weight} is both counted and the weight. Choose another.", "weight")
    return names


def _obvious_column(table: "Table", weight: str | None) -> str:
    """The only one, or the only one of numbers."""
    if len(others := [name for name in table.names if name != weight] or list(table.names)) == 1:
        return others[0]
    columns = table.describe().columns
    numeric = [each.name for each in columns if each.type == "number" and each.name != weight]
    if len(numeric) != 1:
        raise InputError(f"Choose one or two columns from {', '.join((numeric or others)[:40])}.")
    return numeric[0]
