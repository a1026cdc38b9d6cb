"""A table as labelled records. `docs/classification.md` states the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dpcomp.algorithms.records import Attribute, Records
from dpcomp.errors import InputError, blame
from dpcomp.privacy.noise import Flags, Floats, Ints
from dpcomp.tables.categories import Categories
from dpcomp.tables.cells import fold, quote
from dpcomp.tables.features import SPLIT_PARTS, Column, filled, read_columns, why_poor
from dpcomp.tables.table import Table
from dpcomp.tables.taxonomy import LARGEST_NUMBER, MAX_CATEGORIES, Taxonomy, Tree
from dpcomp.wording import PublicNote, counted, listed

MAX_CLASSES = 50
MAX_VALUES = 50_000_000


@dataclass(frozen=True)
class Roles:
    """Columns as the user names them. Without `features`, every suitable column is one."""

    target: str
    ignore: str | Sequence[str] = ()
    features: str | Sequence[str] = ()
    split: str | None = None
    site_column: str | None = None
    taxonomy: Taxonomy = field(default_factory=Taxonomy)


@dataclass(frozen=True, eq=False)
class Labelled:
    records: Records
    target: str
    classes: tuple[str, ...]
    features: dict[str, Tree | None]
    """In the order of the attributes. Numbers have no tree."""
    is_test: Flags | None = None
    sites: Ints | None = None
    notes: tuple[str, ...] = ()
    unbounded: tuple[str, ...] = ()
    """The features whose bounds or categories were read from the data."""


def read_labelled(table: Table, roles: Roles) -> Labelled:
    special, candidates = _find_columns(table, roles)
    with blame("taxonomy"):
        trees = {table.find(name): tree for name, tree in roles.taxonomy.trees.items()}
        bounds = {table.find(name): ends for name, ends in roles.taxonomy.bounds.items()}
    known = {summary.name: summary for summary in table.describe().columns}
    wanted = [known[name] for name in [*special.values(), *candidates]]
    if sum(summary.count + summary.missing for summary in wanted) > MAX_VALUES:
        raise InputError(
            f"Learning takes at most {MAX_VALUES:,} values. Ignore columns, or use fewer rows.",
            "ignore",
        )
    leaves = {name: tree.leaves for name, tree in trees.items()}
    read, notes = read_columns(table, wanted, dict.fromkeys(special.values(), ()) | leaves)
    # Which of the declared columns are features must not depend on the records.
    declared = trees.keys() | bounds.keys()
    doubted = [] if roles.features else [name for name in candidates if name not in declared]
    poor = {name: why for name in doubted if (why := why_poor(known[name], read[name]))}
    candidates = [name for name in candidates if name not in poor]
    blamed = {name: role for role, name in special.items()} | dict.fromkeys(candidates, "features")
    columns = {name: _not_too_varied(name, read[name], role) for name, role in blamed.items()}
    rows = _complete_rows(columns, notes)
    kept = {
        name: column.among(rows) if isinstance(column, Categories) else column[rows]
        for name, column in columns.items()
    }
    marks = {
        role: each for role, name in special.items() if isinstance(each := kept[name], Categories)
    }
    _check_classes(special["target"], marks["target"], notes)
    notes += _lost_classes(columns[special["target"]], marks["target"])

    features: dict[str, tuple[Tree | None, Attribute, Floats]] = {}
    for name in candidates:
        column = kept[name]
        is_constant = np.ptp(column.codes if isinstance(column, Categories) else column) == 0
        if is_constant and name not in declared:
            poor[name] = "it has only one value"
        elif isinstance(column, Categories):
            if name in bounds:
                raise InputError(
                    f"Column {name!r} holds categories, which take no bounds.", "taxonomy"
                )
            tree = trees.get(name) or Tree.flat(column.names)
            features[name] = tree, tree.attribute, _leaf_numbers(name, column, tree)
        else:
            features[name] = None, *_bounded(name, column, bounds.get(name), notes)
    left_out = [PublicNote(f"Column {name!r} is left out: {why}.") for name, why in poor.items()]
    if not features:
        raise InputError(" ".join(["No column is left to learn from.", *left_out]), "features")
    own_trees, attributes, values = zip(*features.values(), strict=True)
    classes = marks["target"]
    return Labelled(
        Records(attributes, len(classes.names), np.array(values), classes.codes),
        special["target"],
        classes.names,
        dict(zip(features, own_trees, strict=True)),
        _is_test(special["split"], marks["split"]) if "split" in marks else None,
        marks["site_column"].codes if "site_column" in marks else None,
        (*roles.taxonomy.notes, *left_out, *notes),
        tuple(
            name for name, tree in features.items() if name not in (trees if tree[0] else bounds)
        ),
    )


def _find_columns(table: Table, roles: Roles) -> tuple[dict[str, str], list[str]]:
    """The column that has each special role, and the columns that may be features."""
    special: dict[str, str] = {}
    for role in ("target", "split", "site_column"):
        if given := getattr(roles, role):
            with blame(role):
                if (name := table.find(given)) in special.values():
                    raise InputError(f"Column {name!r} is given two roles. Choose another.")
            special[role] = name
    with blame("ignore"):
        taken = {*table.find_all(roles.ignore), *special.values()}
    with blame("features"):
        named = table.find_all(roles.features) or table.names
    return special, [name for name in dict.fromkeys(named) if name not in taken]


def _not_too_varied(name: str, column: Column, role: str) -> Floats | Categories:
    if column is None:
        raise InputError(
            f"Column {name!r} has over {MAX_CATEGORIES:,} different texts. Group them, or "
            "choose another column.",
            role,
        )
    return column


def _complete_rows(columns: dict[str, Floats | Categories], notes: list[str]) -> Ints:
    present = {name: filled(column) for name, column in columns.items()}
    complete = np.logical_and.reduce(list(present.values()))
    gaps = {name: int((~each).sum()) for name, each in present.items() if not each.all()}
    worst = sorted(gaps, key=gaps.__getitem__, reverse=True)[:5]
    where = ", ".join(f"{name!r} ({gaps[name]:,})" for name in worst)
    if not complete.any():
        raise InputError(f"Every row lacks a value, most often in {where}. Leave those out.")
    if gaps:
        dropped = f"{(~complete).sum():,} of {counted(len(complete), 'row')}"
        notes.append(PublicNote(f"Dropped {dropped} that lack a value, most often in {where}."))
    return np.flatnonzero(complete)


def _check_classes(name: str, classes: Categories, notes: list[str]) -> None:
    if (count := len(classes.names)) > MAX_CLASSES:
        raise InputError(
            f"Column {name!r} has {count:,} different values, and a class column may have "
            f"{MAX_CLASSES}. Choose another column, or group its values into classes.",
            "target",
        )
    if count < 2:
        raise InputError(
            f"Every usable row has {quote(classes.names[0])} in column {name!r}. Choose a column "
            "with two or more classes.",
            "target",
        )
    sizes = np.bincount(classes.codes)
    if lone := [label for label, size in zip(classes.names, sizes, strict=True) if size == 1]:
        notes.append(
            f"Classes with one record are kept, but can never be both learnt and tested: "
            f"{listed(lone)}."
        )


def _lost_classes(before: Floats | Categories, after: Categories) -> list[str]:
    assert isinstance(before, Categories)
    lost = [name for name in before.names if name not in after.names]
    return [f"No row is left of the classes {listed(lost)}: each lacks a value."] if lost else []


def _leaf_numbers(name: str, column: Categories, tree: Tree) -> Floats:
    places = {fold(leaf): place for place, leaf in enumerate(tree.leaves)}
    if unknown := [each for each in column.names if fold(each) not in places]:
        raise InputError(f"The taxonomy of {name!r} lacks {listed(unknown)}. Add them.", "taxonomy")
    return np.array([places[fold(each)] for each in column.names], float)[column.codes]


def _bounded(
    name: str, values: Floats, bounds: tuple[float, float] | None, notes: list[str]
) -> tuple[Attribute, Floats]:
    lo, hi = bounds or (float(values.min()), float(values.max()))
    if max(-lo, hi) > LARGEST_NUMBER:
        raise InputError(
            f"Column {name!r} has numbers beyond {LARGEST_NUMBER:g}. Rescale or ignore it.",
            "ignore",
        )
    if outside := int(((values < lo) | (values > hi)).sum()):
        moved = counted(outside, "value")
        notes.append(PublicNote(f"Moved {moved} of {name!r} into its bounds {lo:g}:{hi:g}."))
    return Attribute(lo, hi), values.clip(lo, hi)


def _is_test(name: str, parts: Categories) -> Flags:
    meanings = [SPLIT_PARTS.get(fold(part)) for part in parts.names]
    if set(meanings) != {False, True}:
        raise InputError(
            f"A split column holds 'train' and 'test', but {name!r} holds {listed(parts.names)}.",
            "split",
        )
    return np.array(meanings, bool)[parts.codes]
