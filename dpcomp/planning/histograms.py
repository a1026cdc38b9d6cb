"""Runs that start from a histogram: of a file of counts, or of one or two columns."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dpcomp.errors import InputError, blame
from dpcomp.planning.histogram_options import OF_TABLES, BinningOptions, bounds_text
from dpcomp.planning.runs import PlannedRun
from dpcomp.planning.sources import Data
from dpcomp.released import FOR_MORE_COLUMNS, OPTIONS_OF_EVERY_HISTOGRAM
from dpcomp.tables.binning import bin_records, cells_by_person, tighter_bounds
from dpcomp.tables.histogram import Histogram, domain_text
from dpcomp.tables.people import People

if TYPE_CHECKING:
    from dpcomp.tables.schema import Schema
    from dpcomp.tables.table import Table


@dataclass(frozen=True)
class Binned:
    histogram: Histogram
    columns: tuple[str, ...] = ()
    tighter_bounds: str | None = None
    """Bounds to offer, as they are typed, where outliers crowd the records into one cell."""
    people: People | None = None
    """Each person's cells, if a column names them."""
    person: str | None = None

    @property
    def notes(self) -> list[str]:
        offer = f"Nearly all records share one cell. Try the bounds {self.tighter_bounds}."
        return [*self.histogram.notes, offer] if self.tighter_bounds else [*self.histogram.notes]


@dataclass(frozen=True, kw_only=True)
class HistogramRun(PlannedRun):
    binned: Binned

    @property
    def data_notes(self) -> list[str]:
        return self.binned.notes

    @property
    def headline(self) -> str:
        counts = self.binned.histogram.counts
        return f"{counts.sum():,} records in a domain of {domain_text(counts.shape)}."

    @property
    def stored_options(self) -> dict[str, Any]:
        always = {"bounds": "", "domain": "", **OPTIONS_OF_EVERY_HISTOGRAM}
        return always | super().stored_options | {"columns": list(self.binned.columns)}

    @property
    def details(self) -> dict[str, Any]:
        return {"axes": [axis.to_json() for axis in self.binned.histogram.axes]}


def bin_data(
    data: Data, options: BinningOptions, schema: "Schema | None" = None, person: str | None = None
) -> Binned:
    if isinstance(data, Histogram):
        given = {name: getattr(options, name) for name in OF_TABLES}
        for option, value in (given | {"schema": schema, "person": person}).items():
            if value:
                raise InputError(f"This data is counts already. Leave the {option} out.", option)
        return Binned(data.coarsened(options.domain) if options.domain else data)
    from dpcomp.tables.counting import read_records  # Counts need not wait for pandas to load.

    with blame("weight"):
        weight = data.find(options.weight) if options.weight else None
    with blame("person"):
        person = data.find(person) if person else None
    with blame("columns"):
        names = _find_columns(data, options.columns, {weight, person})
    for role, name in {"weight": weight, "person": person}.items():
        if name in names:
            raise InputError(f"{name} is both counted and the {role}. Choose another.", role)
    if person and person == weight:
        raise InputError(f"{person} is both the weight and the person. Choose another.", "person")
    if schema and (options.bounds or options.domain):
        raise InputError("The schema gives the bounds and the cells. Leave those out.", "schema")
    records = read_records(data, names, weight, schema=schema, person=person)
    histogram = bin_records(records, options.bounds, options.domain)
    offer = None if options.bounds or schema else tighter_bounds(histogram, records)
    people = cells_by_person(records, histogram) if person else None
    return Binned(histogram, names, bounds_text(offer) if offer else None, people, person)


def _find_columns(
    table: "Table", given: str | tuple[str, ...] | None, taken: Collection[str | None]
) -> tuple[str, ...]:
    names = table.find_all(given) if given else (_obvious_column(table, taken),)
    if not 1 <= len(names) <= 2:
        raise InputError(f"Choose one or two columns, not {len(names)}. {FOR_MORE_COLUMNS}")
    if len(set(names)) < len(names):
        raise InputError(f"{names[0]} is chosen twice. Choose two different columns, or one.")
    return names


def _obvious_column(table: "Table", taken: Collection[str | None]) -> str:
    """The only one, or the only one of numbers."""
    if len(others := [name for name in table.names if name not in taken] or list(table.names)) == 1:
        return others[0]
    columns = table.describe().columns
    numeric = [each.name for each in columns if each.type == "number" and each.name not in taken]
    if len(numeric) != 1:
        raise InputError(f"Choose one or two columns from {', '.join((numeric or others)[:40])}.")
    return numeric[0]
