"""What the engine needs from a task. The queue, storage and statistics know no task by name."""

import functools
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ClassVar, Self, cast

import numpy as np

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.options import RESERVED, Options
from dpcomp.entry_points import TASKS, load_or_report, task_names
from dpcomp.errors import InputError
from dpcomp.privacy.guarantees import Allowance, Guarantee
from dpcomp.privacy.neighbours import Neighbours
from dpcomp.privacy.noise import Floats, Ints, Noise
from dpcomp.released import TAKEN_COMMANDS, command_of

Scores = Mapping[str, Floats]
"""Named scores, each with one value per trial."""

Figures = dict[str, float | None]

Conditions = Mapping[str, int | str]
"""What the referee varies about a problem, such as the number of sites."""


def content_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def seeded(key: str, number: int) -> np.random.Generator:
    """The random stream with this number among those that belong to a key."""
    return np.random.default_rng(np.random.SeedSequence(int(key, 16), spawn_key=(number,)))


@dataclass(frozen=True)
class ScoreWords:
    """How tables and figures present a task's ranking score."""

    heading: str
    axis: str
    unit: str = ""
    meaning: str = ""
    is_logarithmic: bool = False
    average: str = "mean"
    """Over the trials."""


@dataclass(frozen=True)
class Task:
    """A kind of problem. `docs/tasks.md` builds one."""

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
    _: KW_ONLY
    rival_of: Callable[[str], str | None] | None = None
    """The label that a label is tested against directly. With it, rows have `rival_p_value`."""

    title: str = ""
    purpose: str = ""
    """One line, for menus and for the list of commands."""
    takes: str = ""
    """The file that it is for, in a few words, for the home page."""
    options: type[Options] | None = None
    from_table: Callable[[Any, Any], "Problem"] | None = None
    """Makes the problem, from a `TableReader` and the options."""
    plan: Callable[[Any, Any], Any] | None = None
    """For more than one problem's trials: from the options and a `RunContext` to a `PlannedRun`."""
    neighbours: tuple[Neighbours, ...] = (Neighbours.RECORD_ADDED,)
    """Those that its algorithms may declare."""
    further_guarantees: tuple[Guarantee, ...] = ()
    """Weaker ones that its algorithms may declare. Its options then take a δ or a ρ."""
    choices: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    """Conditions that a data owner is free to choose, so that their values compete.

    Each comes with what rows say where it is not set.
    """
    score: ScoreWords | None = None
    headline_epsilon: float = 1.0
    """A card on the home page speaks of the nearest one that was run."""
    titles: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What pages call the names in its options and results."""

    # Each of these parts switches a shared feature on, or adapts one. A part may be given as
    # "module:name", and is then imported only when it is used.
    submissions: Any = None
    """A `Submissions`: the messages of a program."""
    audit: Any = None
    """An `AuditStages`: neighbouring inputs."""
    benchmarks: Any = None
    """A `BenchmarkSet`: the standard benchmarks, each with a leaderboard."""
    adviser: Any = None
    """An `Adviser`: the targets that its errors can be held to."""
    release: Any = None
    """A function that suggests a real release, as those in `releasing/suggestions.py` do."""
    terminal: Any = None
    """A function that prints a run's rows, in place of `print_results`."""
    site: Any = None
    """A subclass of `SiteTask`."""
    pages: Any = None
    """A subclass of `Pages`."""
    explorer: Any = None
    """A subclass of `Explorer`."""
    routers: Any = ()
    """Further routes of the API."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", self.title or self.name.capitalize())
        if self.options and (taken := RESERVED & self.options.declared().keys()):
            raise ValueError(f"no option may be called {min(taken)}")
        if self.options and self.name in TAKEN_COMMANDS:
            raise ValueError(f"dpcomp {self.name} is another command")

    def part(self, name: str) -> Any:
        """None if it has none, or if that fails to load."""
        if not isinstance(given := getattr(self, name), str):
            return given
        return _load_part(EntryPoint(f"{self.name}.{name}", given, TASKS))

    @property
    def score_words(self) -> ScoreWords:
        return self.score or ScoreWords(self.ranked_by, self.ranked_by)

    def batch_sizes(self, trials: int) -> list[int]:
        """The number of runs on each sample."""
        return [
            self.runs_on(sample, trials) for sample in range(-(-trials // self.runs_per_sample))
        ]

    def runs_on(self, sample: int, trials: int) -> int:
        return max(0, min(self.runs_per_sample, trials - sample * self.runs_per_sample))


class Problem(ABC):
    """The data and the questions that all algorithms of an experiment meet."""

    task_name: ClassVar[str]
    advised_scores: ClassVar[tuple[str, ...]] = ()
    """Those that an adviser limits or reports."""

    @property
    @abstractmethod
    def key(self) -> str:
        """A hash of everything here that can change a score."""

    @property
    def noise_key(self) -> str:
        """Problems that agree in this get the same noise."""
        return self.key

    @property
    @abstractmethod
    def samples(self) -> int | None:
        """How many samples differ before they repeat, or None if they never do.

        Where there are several, runs on one sample are not independent.
        """

    @property
    def task(self) -> Task:
        return get_task(self.task_name)

    @property
    def kind(self) -> int | str | None:
        """Which of an algorithm's `dimensions` or `problems` it needs, if its task has such."""
        return None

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

    def seconds_per_further_trial(self, algorithm: Algorithm) -> float:
        """The same, once the first has prepared for the others."""
        return self.seconds_per_trial(algorithm)

    @property
    def seconds_per_sample(self) -> float:
        """What drawing a sample adds to the first trial on it, if that is much."""
        return 0.0

    @abstractmethod
    def score(
        self, algorithm: Algorithm, epsilon: Allowance | None, seed: int, sample: int, noise: Noise
    ) -> Scores:
        """Run the algorithm on a sample, once for each stream of `noise`, and score each run.

        The sample may depend on the problem, `seed` and `sample` alone. `epsilon` makes a
        `Budget`, and is a plain number unless the algorithm has one of the `further_guarantees`.
        """

    def outputs(
        self, algorithm: Algorithm, epsilon: Allowance | None, noise: Noise
    ) -> Sequence[Any]:
        """What the algorithm releases on the first sample: an array for each stream of `noise`.

        Submissions are checked on it, and `audit_by_neighbours` compares it.
        """
        raise NotImplementedError

    def neighbours(self) -> Mapping[str, Self]:
        """For `audit_by_neighbours`: problems with one record more or less, by that change."""
        raise NotImplementedError

    @classmethod
    @abstractmethod
    def summarise(cls, scores: Scores) -> Figures:
        """The task's figures beyond the ranking score's. A score never recorded is empty."""

    @classmethod
    def observations(cls, scores: Scores) -> Floats:
        """For each trial, a value whose mean over the trials is the figure that ranks.

        `statistics.py` has those of a median and of a root mean square.
        """
        return scores[get_task(cls.task_name).ranked_by]

    @classmethod
    def objection(cls, label: str) -> str | None:
        """Why an algorithm is only a yardstick, and is never ranked."""
        return None

    @classmethod
    def columns(cls, label: str) -> dict[str, Any]:
        """The parts of an algorithm's label that get a column of their own in its rows."""
        return {}

    @classmethod
    def unit(cls, conditions: Conditions) -> str:
        """What a guarantee protects one of."""
        return "person" if "cap" in conditions else "row"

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


def installed_tasks() -> dict[str, Task]:
    """Without any that fails to load."""
    return {name: task for name in task_names() if (task := _load(name))}


def get_task(name: str) -> Task:
    if name not in task_names() or not (task := _load(name)):
        choices = ", ".join(map(command_of, installed_tasks()))
        remedy = f"Choose from {choices}, or install the package that adds it."
        raise InputError(f"There is no task “{name}”. {remedy}", "task")
    return task


@functools.cache
def _load(name: str) -> Task | None:
    entry = entry_points(group=TASKS)[name]
    loaded = load_or_report(entry, lambda task: isinstance(task, Task) and task.name == name)
    return cast(Task | None, loaded)


@functools.cache
def _load_part(entry: EntryPoint) -> Any:
    return load_or_report(entry, lambda part: True)


def title_of(name: str) -> str:
    """What pages call a task, or a name in a task's options and results."""
    titles = ({task.name: task.title, **task.titles} for task in installed_tasks().values())
    return next((each[name] for each in titles if name in each), name)
