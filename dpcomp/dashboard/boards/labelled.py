"""What the dashboards on labelled tables share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dpcomp.bench.results import Row
from dpcomp.dashboard.links import command_line, option_text
from dpcomp.experiments.labelled import companions_of
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import Progress, combined, progress_of
from dpcomp.jobs.tasks import LABELLED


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


def command(experiment: Experiment, overrides: Mapping[str, str]) -> str:
    task, example = LABELLED[experiment.task], experiment.dataset.table_example
    defaults = vars(task.options())
    changed = {
        name: value
        for name, value in experiment.options.items()
        if option_text(value) != option_text(defaults[name])
    }
    if taxonomy := changed.pop("taxonomy", None):
        is_own = example and taxonomy.split() == (example.taxonomy_text() or "").split()
        changed["taxonomy"] = None if is_own else "taxonomy.json"
    return command_line(task.command, experiment.dataset.source, {**changed, **overrides})
