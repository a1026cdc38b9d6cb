"""What the engine needs from a task. The queue, storage and statistics know no task by name."""

import functools
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from typing import Any, ClassVar, Self

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm, Guarantee
from dpcomp.algorithms.noise import Floats, Ints, Noise

Scores = Mapping[str, Floats]
"""Named scores, each with one value per trial."""

Figures = dict[str, float | None]

Conditions = Mapping[str, int | str]
"""What the referee varies about a problem, such as the number of sites."""

_TASKS = "dpcomp.tasks"


def content_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def seeded(key: str, number: int) -> np.random.Generator:
    """The random stream with this number among those that belong to a key."""
    return np.random.default_rng(np.random.SeedSequence(int(key, 16), spawn_key=(number,)))


@dataclass(frozen=True)
class Task:
    """A kind of contest."""

    name: str
    problem_type: type["Problem"]
    guarantee: Guarantee
    """An algorithm that lacks it is run on request, but never ranked. With none, no epsilon."""
    ranked_by: str
    """The score that decides the contest."""
    higher_is_better: bool = False
    traded_against: str | None = None
    """A second figure, better when lower. With it, the winners are the Pareto set of the two."""
    runs_per_sample: int = 5
    """Trial t meets sample t // runs_per_sample. A sample's runs are computed as one batch."""
    from_counts: Callable[[Ints], "Problem"] | None = None
    """With it, commands, the API and the site offer the task on any histogram."""
    rival_of: Callable[[str], str | None] | None = None
    """The label that a label is tested against directly. With it, rows have `rival_p_value`."""

    def batch_sizes(self, trials: int) -> list[int]:
        """The number of runs on each sample."""
        runs = self.runs_per_sample
        return [min(runs, trials - first) for first in range(0, trials, runs)]


class Problem(ABC):
    """The data and the questions that all algorithms of an experiment meet."""

    task_name: ClassVar[str]

    @property
    @abstractmethod
    def key(self) -> str:
        """A hash of everything here that can change a score."""

    @property
    @abstractmethod
    def samples(self) -> int | None:
        """How many samples differ before they repeat, or None if they never do.

        Where there are several, runs on one sample are not independent.
        """

    @property
    def task(self) -> Task:
        return get_task(self.task_name)

    def under(self, conditions: Conditions) -> Self:
        """The same problem with these conditions. It must be quick to make."""
        return replace(self, **conditions) if conditions else self  # type: ignore[type-var]

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The stored form, which every later version must read."""

    @classmethod
    @abstractmethod
    def from_bytes(cls, stored: bytes) -> Self: ...

    @abstractmethod
    def declined_by(self, algorithm: Algorithm) -> str | None:
        """The algorithm's reason not to take this problem, if it has one."""

    @abstractmethod
    def seconds_per_trial(self, algorithm: Algorithm) -> float:
        """A rough estimate, for scheduling."""

    @abstractmethod
    def score(
        self, algorithm: Algorithm, epsilon: float | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        """Run the algorithm on a sample, once for each stream of `noise`, and score each run.

        The sample may depend on the problem, `seed` and `sample` alone.
        """

    @classmethod
    @abstractmethod
    def summarise(cls, scores: Scores) -> Figures:
        """The task's figures beyond the ranking score's. A score never recorded is empty."""

    @classmethod
    def columns(cls, label: str) -> dict[str, Any]:
        """The parts of an algorithm's label that get a column of their own in its rows."""
        return {}

    @classmethod
    def warm_up(cls) -> None:
        """Load what scoring needs now, so that no trial is charged for it."""
        return


def warm_up_installed() -> None:
    """Compile or load the machine code of every task's algorithms."""
    for task in installed_tasks().values():
        task.problem_type.warm_up()
        for algorithm in registry.installed(task.name).values():
            algorithm.warm_up()


@functools.cache
def installed_tasks() -> dict[str, Task]:
    return {entry.name: get_task(entry.name) for entry in entry_points(group=_TASKS)}


@functools.cache
def get_task(name: str) -> Task:
    """Tasks, the built-in ones too, are entry points in the group `dpcomp.tasks`."""
    task: Task = entry_points(group=_TASKS)[name].load()
    return task
