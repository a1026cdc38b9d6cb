"""What the two jobs on labelled tables share."""

import itertools
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dpcomp.algorithms import registry
from dpcomp.bench.labelled.extent import Extent, WholeTable, extent_words
from dpcomp.bench.plan import Plan
from dpcomp.bundled.labelled import TableExample
from dpcomp.errors import InputError, blame
from dpcomp.jobs.options import (
    SEED,
    TRIALS,
    number_text,
    parse_columns,
    parse_seed,
    parse_trials,
)
from dpcomp.jobs.sources import Data
from dpcomp.jobs.typed import Parsers, TypedOptions, choices, several
from dpcomp.tables.histogram import Histogram
from dpcomp.wording import PublicNote

if TYPE_CHECKING:
    from dpcomp.tables.labelled import Labelled

MAX_COMBINATIONS = 4096
COLUMN_ROLES = ("target", "split", "site_column")
COLUMN_LISTS = ("ignore", "features")
NO_TAXONOMY = "none"
"""In place of a taxonomy, it sets aside the one that an example brings."""


@dataclass(frozen=True)
class LabelledOptions(TypedOptions):
    target: str | None = None
    ignore: str | tuple[str, ...] = ()
    features: str | tuple[str, ...] = ()
    split: str | None = None
    trials: int = TRIALS
    seed: int = SEED

    @classmethod
    def parsers(cls) -> Parsers:
        return {
            "target": str,
            "ignore": parse_columns,
            "features": parse_columns,
            "split": str,
            "trials": parse_trials,
            "seed": parse_seed,
        }

    @classmethod
    def restore(cls, **stored: Any) -> Self:
        """Read the options of an experiment that has run, which later checks must not refuse."""
        return cls.parse(**stored)


@dataclass(frozen=True)
class LabelledJob:
    plan: Plan
    labelled: "Labelled"
    options: LabelledOptions
    """With what an example supplied filled in."""
    remarks: Sequence[str] = ()
    sweeps: Mapping[str, Plan] = field(default_factory=dict)
    """The further plans behind a dashboard's figures, by what each one varies."""
    is_generated: bool = False

    @property
    def table(self) -> WholeTable:
        data = self.labelled
        return WholeTable(data.records.class_sizes.tolist(), len(data.features), self.is_generated)

    @property
    def extents(self) -> list[Extent]:
        return self.table.extents(setting.conditions for _, setting in self.plan.settings())

    @property
    def notes(self) -> list[str]:
        of_run = [*self._cut_down, *self.remarks, *self.plan.notes]
        return [*self.options.notes, *self.labelled.notes, *map(PublicNote, of_run)]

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
        """As JSON, which `parse` reads back."""
        return {name: value for name, value in asdict(self.options).items() if value != ()}


def label_data(
    data: Data,
    options: LabelledOptions,
    taxonomy: str | None = None,
    site_column: str | None = None,
) -> "Labelled":
    # Commands on counts need not wait for pandas to load.
    from dpcomp.tables.labelled import Roles, read_labelled
    from dpcomp.tables.names import listed
    from dpcomp.tables.taxonomy import Taxonomy, read_taxonomy

    if isinstance(data, Histogram):
        raise InputError("This data is counts. Give a table with a class column.")
    if not options.target:
        raise InputError(f"Choose the class column, from {listed(data.names)}.", "target")
    with blame("taxonomy"):
        public = read_taxonomy(taxonomy) if taxonomy and taxonomy != NO_TAXONOMY else Taxonomy()
    roles = Roles(
        options.target, options.ignore, options.features, options.split, site_column, public
    )
    return read_labelled(data, roles)


def exact_columns(data: Data, options: LabelledOptions) -> dict[str, Any]:
    """The columns as the table spells them, so that one request is stored in one way."""
    from dpcomp.tables.names import columns_text  # It loads pandas.

    assert not isinstance(data, Histogram)
    ignored = set(data.find_all(options.ignore))
    lists = {
        "ignore": [name for name in data.names if name in ignored],
        "features": data.find_all(options.features),
    }
    return {
        **{role: data.find(name) for role in COLUMN_ROLES if (name := vars(options).get(role))},
        # As text, which is how the API takes and lists them.
        **{option: columns_text(data.names, names) or () for option, names in lists.items()},
    }


def example_roles(
    options: LabelledOptions, example: TableExample | None, *, is_split_otherwise: bool
) -> dict[str, Any]:
    """The class and split columns, with an example's own where the user named none."""
    if example is None:
        return {}
    split = options.split or (None if is_split_otherwise else example.split)
    return {"target": options.target or example.target, "split": split}


def open_taxonomy(given: Any) -> str | None:
    """Text is a path on this machine, so the site never calls this."""
    from dpcomp.tables.taxonomy import MAX_TAXONOMY_BYTES

    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        return json.dumps(given, default=str)
    if str(given).lower() == NO_TAXONOMY and not Path(given).is_file():
        return NO_TAXONOMY
    try:
        with Path(given).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_TAXONOMY_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open “{given}”: {error.strerror}.", "taxonomy") from error
    return text if text.strip() else NO_TAXONOMY


def algorithms_or_paths(noun: str, task: str) -> Callable[[Any], tuple[str, ...]]:
    installed = choices(noun, lambda: registry.installed(task))

    def parse(given: Any) -> str:
        is_program = registry.is_path(str(given).partition(":")[0].strip())
        return str(given).strip() if is_program else installed([given])[0]

    return several(parse)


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


def label_of(name: str, parameters: Mapping[str, str | float]) -> str:
    texts = {key: v if isinstance(v, str) else number_text(v) for key, v in parameters.items()}
    return ":".join([name, *(f"{key}={text}" for key, text in texts.items())])
