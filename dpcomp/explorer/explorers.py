"""A task's part of the explorer. This default compares its stored experiments."""

import functools
from collections.abc import Mapping
from typing import Any, Protocol

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.task import Task, get_task, installed_tasks
from dpcomp.catalog.models import VISITOR, Contestant, Viewer
from dpcomp.experiments.models import Experiment
from dpcomp.explorer.address import Asked, chosen
from dpcomp.explorer.metrics import Metric, by_name
from dpcomp.explorer.scene import Scene
from dpcomp.explorer.stored_experiments import StoredExperiments
from dpcomp.privacy.guarantees import Guarantee


class Exploration(Protocol):
    """What the explorer shows at one address."""

    scene: Scene

    def controls(self) -> dict[str, Any]:
        """The `menus`, `sliders` and `lists` of the page."""

    def state(self) -> dict[str, Any]:
        """More for the page, such as a `backlog` of work."""


class Explorer:
    exploration: type[StoredExperiments] = StoredExperiments
    address_fields: Mapping[str, str] = {}
    """Those that it adds to an address, with their help."""

    def __init__(self, task: Task) -> None:
        self.task, score = task, task.ranked_by
        title, is_higher = task.score_words.axis, task.higher_is_better
        self.metrics = by_name(
            Metric(
                score,
                title,
                f"{score}_mean",
                higher_is_better=is_higher,
                is_logarithmic=task.score_words.is_logarithmic,
            )
        )
        # By the address's `task`. Without epsilon, the default has nothing to draw along.
        has_axis = task.explorer or task.guarantee is not Guarantee.NONE
        self.sections = {task.name: task.title} if has_axis else {}

    def explore(self, asked: Asked, viewer: Viewer) -> Exploration:
        return self.exploration(self.task, self.metrics, asked, viewer)

    def can_show(self, experiment: Experiment) -> bool:
        return bool(self.sections)

    def address_of(self, experiment: Experiment) -> dict[str, str]:
        return {"task": experiment.task, "data": str(experiment.pk)}

    def address_showing(self, contestant: Contestant) -> dict[str, str]:
        """One at which a ranked contestant is highlighted, if there is any."""
        return {}

    def profile(self, algorithm: Algorithm) -> dict[str, Any]:
        """Further fields of a built-in's `Profile`."""
        return {}


@functools.cache
def explorer_of(task_name: str) -> Explorer:
    task = get_task(task_name)
    kind: type[Explorer] = task.part("explorer") or Explorer
    return kind(task)


def explorers() -> dict[str, Explorer]:
    """By the name of each section."""
    return {name: each for each in map(explorer_of, installed_tasks()) for name in each.sections}


def section_titles() -> dict[str, str]:
    return {name: each.sections[name] for name, each in explorers().items()}


def explore(asked: Asked, viewer: Viewer = VISITOR) -> Exploration:
    section = asked.get("task") or next(iter(explorers()))
    return chosen(explorers(), section, "task").explore(asked, viewer)
