"""What the dashboards on labelled tables share."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.bench.labelled.extent import WholeTable
from dpcomp.bench.results import Row
from dpcomp.bench.task import get_task
from dpcomp.dashboard.links import command_line, option_text
from dpcomp.experiments.labelled import companions_of
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import Progress, combined, progress_of
from dpcomp.jobs.ensembles import is_default_taxonomy, is_generated
from dpcomp.jobs.labelled import COLUMN_LISTS, NO_TAXONOMY
from dpcomp.jobs.tasks import LABELLED
from dpcomp.tables.names import columns_text

TAXONOMY_FILE = "taxonomy.json"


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
    companions = companions_of(experiment)
    states = {name: progress_of(each) for name, each in companions.items()}
    sweeps = {name: Sweep(companions[name], ranked(each.results)) for name, each in states.items()}
    return combined([progress_of(experiment), *states.values()]), sweeps


def ranked(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if not row["unranked"]]


def _changed_options(experiment: Experiment) -> dict[str, Any]:
    task, example = LABELLED[experiment.task], experiment.dataset.table_example
    defaults = vars(task.options())
    changed = {
        name: value
        for name, value in experiment.options.items()
        if option_text(value) != option_text(defaults[name])
    }
    columns = [each["name"] for each in experiment.dataset.summary["columns"]]
    changed |= {
        name: columns_text(columns, changed[name]) for name in changed.keys() & COLUMN_LISTS
    }
    taxonomy = changed.pop("taxonomy", None)
    if taxonomy and not is_default_taxonomy(taxonomy, example):
        changed["taxonomy"] = NO_TAXONOMY if taxonomy == NO_TAXONOMY else TAXONOMY_FILE
    return changed


def command(experiment: Experiment, overrides: Mapping[str, str]) -> str:
    given = {**_changed_options(experiment), **overrides}
    return command_line(LABELLED[experiment.task].command, experiment.dataset.source, given)


def needs_taxonomy_file(experiment: Experiment) -> bool:
    """Whether its command names one."""
    return _changed_options(experiment).get("taxonomy") == TAXONOMY_FILE
