"""Planning a run on a labelled table."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from dpcomp.bundled import synthetic
from dpcomp.bundled.table_examples import TableExample
from dpcomp.errors import InputError, blame
from dpcomp.planning.runs import PlannedRun, RunContext
from dpcomp.tables.histogram import Histogram
from dpcomp.tasks.labelled.extent import Extent, WholeTable, extent_words
from dpcomp.tasks.labelled.options import COLUMN_ROLES, NO_TAXONOMY, LabelledOptions
from dpcomp.wording import PublicNote, listed

if TYPE_CHECKING:
    from dpcomp.tables.labelled import Labelled

MAX_COMBINATIONS = 4096
_Options = TypeVar("_Options", bound=LabelledOptions)


@dataclass(frozen=True, kw_only=True)
class LabelledRun(PlannedRun):
    labelled: "Labelled"
    options: LabelledOptions
    """With what an example supplied filled in."""
    remarks: Sequence[str] = ()
    is_generated: bool = False

    @property
    def table(self) -> WholeTable:
        data = self.labelled
        return WholeTable(data.records.class_sizes.tolist(), len(data.features), self.is_generated)

    @property
    def extents(self) -> list[Extent]:
        return self.table.extents(setting.conditions for _, setting in self.plan.settings())

    @property
    def data_notes(self) -> list[str]:
        return [*self.labelled.notes, *map(PublicNote, [*self._cut_down, *self.remarks])]

    @property
    def _cut_down(self) -> list[str]:
        whole = self.table.under({})
        if self.extents == [whole]:
            return []
        used = ", ".join(extent_words(self.extents).values())
        if self.is_generated:
            return [f"The problem is generated with {used}."]
        return [f"The table has {whole}. The trials use {used}."]

    @property
    def headline(self) -> str:
        records, classes, features = extent_words(self.extents).values()
        return f"{records}; {classes} in {self.labelled.target!r}; {features}."

    @property
    def stored_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options if value != ()}

    @property
    def details(self) -> dict[str, Any]:
        data = self.labelled
        return {
            "target": data.target,
            "records": len(data.records),
            "classes": data.classes,
            "class_sizes": data.records.class_sizes.tolist(),
            "features": [
                {"name": name, "tree": tree and [tree.leaves, list(tree.nodes.items())]}
                for name, tree in data.features.items()
            ],
        }


def label_data(
    options: _Options, context: RunContext, *, is_split_otherwise: bool
) -> tuple["Labelled", _Options]:
    """The records, and the options with an example's own columns where the user named none."""
    # Commands on counts need not wait for pandas to load.
    from dpcomp.tables.labelled import Roles, read_labelled
    from dpcomp.tables.names import columns_text
    from dpcomp.tables.taxonomy import Taxonomy, read_taxonomy

    if isinstance(table := context.data, Histogram):
        raise InputError("This data is counts. Give a table with a class column.")
    if example := context.example:
        split = options.split or (None if is_split_otherwise else example.split)
        options = options.changed(target=options.target or example.target, split=split)
    if not options.target:
        raise InputError(f"Choose the class column, from {listed(table.names)}.", "target")
    with blame("taxonomy"):
        taxonomy = vars(options).get("taxonomy") or NO_TAXONOMY
        public = Taxonomy() if taxonomy == NO_TAXONOMY else read_taxonomy(taxonomy)
    named = {role: name for role in COLUMN_ROLES if (name := vars(options).get(role))}
    roles = Roles(**named, ignore=options.ignore, features=options.features, taxonomy=public)
    labelled = read_labelled(table, roles)

    # The columns as the table spells them, so that one request is stored in one way. Lists are
    # text, which is how the API takes and lists them.
    ignored = sorted(set(table.find_all(options.ignore)), key=table.names.index)
    return labelled, options.changed(
        **{role: table.find(name) for role, name in named.items()},
        ignore=columns_text(table.names, ignored) or (),
        features=columns_text(table.names, table.find_all(options.features)) or (),
    )


def combinations(**values: Sequence[Any]) -> list[dict[str, Any]]:
    """Every way to take one value for each name that has any."""
    given = {name: each for name, each in values.items() if each}
    ways = list(itertools.islice(itertools.product(*given.values()), MAX_COMBINATIONS + 1))
    check_combinations(len(ways))
    return [dict(zip(given, way, strict=True)) for way in ways]


def check_combinations(count: int) -> None:
    if count > MAX_COMBINATIONS:
        raise InputError(
            f"These lists make more than {MAX_COMBINATIONS:,} combinations. Shorten some."
        )


def is_generated(example: TableExample | None, features: int, taxonomy: str | None) -> bool:
    """With fewer features or a taxonomy, a synthetic problem is a table like any other."""
    return bool(example and not example.file) and features == synthetic.ATTRIBUTES and not taxonomy
