"""The dashboard of a task that another package adds: its ranking score against epsilon."""

from collections.abc import Mapping
from typing import Any

from dpcomp.bench.task import get_task
from dpcomp.dashboard.boards.base import Board
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.links import command_line
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of


def results(experiment: Experiment) -> dict[str, Any]:
    task, state = get_task(experiment.task), progress_of(experiment)
    rows = [
        row | {name: row[f"{task.ranked_by}_{name}"] for name in ("mean", "margin")}
        for row in sorted(
            state.results, key=lambda row: (row["epsilon"] or 0, not row["competitive"])
        )
    ]
    frontier = frontier_figure(state.results, task, has_links=False)
    return {"progress": state, "task": task, "rows": rows, "figures": {"frontier": frontier}}


def release(experiment: Experiment, asked: Mapping[str, str]) -> dict[str, Any]:
    raise InputError("This task has no picture of a release.")


def command(experiment: Experiment, overrides: Mapping[str, str]) -> str:
    return command_line(
        "run",
        experiment.dataset.source,
        {**experiment.options, **overrides, "task": experiment.task},
    )


BOARD = Board("plugged", results, release, lambda experiment: {"is_live": False}, command)
