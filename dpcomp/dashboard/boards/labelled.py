"""What the dashboards on labelled tables share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.bench.results import Row
from dpcomp.dashboard.links import command_line, option_text
from dpcomp.experiments.labelled import companions_of
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import Progress, combined, progress_of
from dpcomp.jobs.ensembles import is_default_taxonomy
from dpcomp.jobs.labelled import COLUMN_LISTS, NO_TAXONOMY
from dpcomp.jobs.tasks import LABELLED
from dpcomp.tables.names import columns_text

TAXONOMY_FILE = "taxonomy.json"


@dataclass(frozen=True)
class Sweep:
    experiment: Experiment
    rows: Sequence[Row]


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


def command(experiment: Experiment) -> str:
    given = _changed_options(experiment) | experiment.overrides
    return command_line(LABELLED[experiment.task].command, experiment.dataset.source, given)


def needs_taxonomy_file(experiment: Experiment) -> bool:
    """Whether its command names one."""
    return _changed_options(experiment).get("taxonomy") == TAXONOMY_FILE
