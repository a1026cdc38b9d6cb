"""What the dashboards on labelled tables share."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import URLPattern, path

from dpcomp.bench.results import Row
from dpcomp.bench.task import get_task
from dpcomp.dashboard.pages import Pages
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import Progress, combined, progress_of
from dpcomp.tables.names import columns_text
from dpcomp.tables.taxonomy import Tree
from dpcomp.tasks.labelled.extent import WholeTable
from dpcomp.tasks.labelled.form import preview_classes
from dpcomp.tasks.labelled.options import COLUMN_LISTS
from dpcomp.tasks.labelled.plan import is_generated


class LabelledPages(Pages):
    urls: Sequence[URLPattern] = [
        path("datasets/<int:pk>/classes", preview_classes, name="classes")
    ]

    def changed_options(self, experiment: Experiment) -> dict[str, Any]:
        changed, columns = super().changed_options(experiment), experiment.dataset.column_names
        lists = changed.keys() & COLUMN_LISTS
        return changed | {name: columns_text(columns, experiment.options[name]) for name in lists}


@dataclass(frozen=True)
class Sweep:
    experiment: Experiment
    rows: Sequence[Row]

    @functools.cached_property
    def asked(self) -> list[Row]:
        return asked_of(self.experiment)


def asked_of(experiment: Experiment) -> list[Row]:
    """The options and conditions of each setting, known before any has a result."""
    columns = get_task(experiment.task).problem_type.columns
    entries = experiment.entries.order_by("pk").values_list("label", "conditions")
    return [columns(label) | conditions for label, conditions in entries]


def whole_table(experiment: Experiment) -> WholeTable:
    features, taxonomy = len(experiment.details["features"]), experiment.options.get("taxonomy")
    generated = is_generated(experiment.dataset.table_example, features, taxonomy)
    return WholeTable(experiment.details["class_sizes"], features, generated)


def failures(rows: Sequence[Row], name_of: Callable[[Row], str]) -> list[tuple[str, str]]:
    """What is not ranked and why, once for all its epsilons."""
    return list(dict.fromkeys((name_of(row), row["unranked"]) for row in rows if row["unranked"]))


def gather(experiment: Experiment) -> tuple[Progress, dict[str, Sweep]]:
    """The progress of the whole dashboard, and each companion's ranked rows."""
    companions = experiment.named_companions()
    states = {name: progress_of(each) for name, each in companions.items()}
    sweeps = {name: Sweep(companions[name], ranked(each.results)) for name, each in states.items()}
    return combined([progress_of(experiment).abridged(), *states.values()]), sweeps


def ranked(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if not row["unranked"]]


def features_of(experiment: Experiment) -> dict[str, Tree | None]:
    features: dict[str, Tree | None] = {}
    for feature in experiment.details["features"]:
        leaves, nodes = feature["tree"] or ((), ())
        names = {tuple(edges): name for edges, name in nodes}
        features[feature["name"]] = Tree(tuple(leaves), names) if leaves else None
    return features
