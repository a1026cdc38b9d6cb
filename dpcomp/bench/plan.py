"""An experiment before it runs: each algorithm, at each epsilon, under each condition."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.setting import Setting
from dpcomp.bench.task import Conditions, Problem, get_task
from dpcomp.errors import InputError
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.targets import PURE, Target

_UNITS_TO_COMPARE = 5

Resolve = Callable[[str, str], Algorithm]
"""From a task's name and a label to the algorithm. Only a user's own machine resolves paths."""


@dataclass(frozen=True)
class Plan:
    problem: Problem
    algorithms: Mapping[str, Algorithm]
    """By label: the name and parameters as the user gave them."""
    declined: Mapping[str, str]
    """The reason, for each label that is left out under any of the conditions."""
    epsilons: Sequence[float | None]
    trials: int
    seed: int
    conditions: Sequence[Conditions] = ({},)
    headings: Mapping[str, str] = field(default_factory=dict)
    """Names for figures that the problem knows only by number, such as those of each class."""
    has_typed_labels: bool = True
    """Labels that were put together from lists of options mean nothing in a message."""
    target: Target = PURE
    settles: bool = False
    """Whether further trials go to the algorithms that are still undecided."""

    def settings(self) -> Sequence[tuple[str, Setting]]:
        return self._settings

    @functools.cached_property
    def _settings(self) -> list[tuple[str, Setting]]:
        return [
            (label, Setting(self.problem, algorithm, epsilon, self.seed, conditions, self.target))
            for conditions, label, algorithm in self._combinations()
            for epsilon in self.epsilons
        ]

    def _combinations(self) -> Iterator[tuple[Conditions, str, Algorithm]]:
        for conditions in self.conditions:
            for label, algorithm in self.algorithms.items():
                if label in self.declined and self.problem.under(conditions).declined_by(algorithm):
                    continue
                yield conditions, label, algorithm

    @property
    def condition_names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.conditions for name in each))

    @property
    def batch_sizes(self) -> list[int]:
        return self.problem.task.batch_sizes(self.trials)

    @property
    def seconds(self) -> float:
        """A rough estimate of the whole cost."""
        return self.trials * sum(setting.seconds_per_trial for _, setting in self.settings())

    def warm_up(self) -> None:
        self.problem.warm_up()
        for algorithm in self.algorithms.values():
            algorithm.warm_up()

    @property
    def total_trials(self) -> int:
        return len(self.settings()) * self.trials

    @property
    def protection(self) -> str:
        """Under which guarantee, and of what, in a sentence."""
        if self.epsilons[0] is None:
            return ""
        unit = self.problem.unit(self.conditions[0])
        with_delta = f", at δ = {self.target.delta:g}" if self.target.delta else ""
        return f"Each {unit} is protected by {self.target.guarantee.value}{with_delta}."

    @property
    def notes(self) -> list[str]:
        if self.has_typed_labels:
            notes = [f"{label} was not run: {why}." for label, why in self.declined.items()]
        else:
            reasons = dict.fromkeys(self.declined.values())
            notes = [f"Some combinations were left out: {why}." for why in reasons]
        if self.epsilons[0] and any(map(registry.is_program, ":".join(self.algorithms).split(":"))):
            notes.append("Good accuracy never shows privacy. Test a program with dpcomp audit.")
        for label, each in self.algorithms.items():
            notes += [f"{label} runs on {', '.join(each.packages)}."] * bool(each.packages)
            notes += [f"{label} takes no seed, so its figures do not repeat."] * (
                not each.is_seeded
            )
        runs = 1 if self.problem.samples == 1 else self.problem.task.runs_per_sample
        enough = _UNITS_TO_COMPARE * runs
        if len(self.algorithms) > 1 and self.trials < enough and not self.settles:
            notes.append(
                f"These are too few trials to tell algorithms apart. Ask for {enough} or more."
            )
        return notes


class NothingRunsError(InputError):
    """The problem declines every algorithm that was asked for."""


def default_labels(task_name: str, target: Target = PURE) -> list[str]:
    """Every installed algorithm that meets the target, if the task asks for a guarantee."""
    takes_any = get_task(task_name).guarantee is Guarantee.NONE
    algorithms = registry.installed(task_name)
    return [name for name, each in algorithms.items() if takes_any or target.admits(each.guarantee)]


def make_plan(
    problem: Problem,
    labels: Sequence[str],
    epsilons: Sequence[float] | None,
    trials: int,
    seed: int,
    conditions: Sequence[Conditions] = ({},),
    resolve: Resolve = registry.resolve,
    *,
    has_typed_labels: bool = True,
    target: Target = PURE,
) -> Plan:
    """`epsilons` is None for a task that asks for no guarantee."""
    if not labels:
        raise InputError("Choose at least one algorithm.", "algorithms")
    if trials < 1:
        raise InputError(f"Ask for at least one trial, not {trials}.", "trials")
    algorithms: dict[str, Algorithm] = {}
    declined = {}
    posed = [problem.under(each) for each in conditions]
    for label in labels:
        algorithm = resolve(problem.task_name, label).for_target(target)
        reasons = [each.declined_by(algorithm) for each in posed]
        if reason := next(filter(None, reasons), None):
            declined[label] = reason
        if not all(reasons) and algorithm not in algorithms.values():
            algorithms[label] = algorithm
    if not algorithms:
        causes = (f"{label}: {why}" if has_typed_labels else why for label, why in declined.items())
        raise NothingRunsError(
            f"None of these algorithms can run here ({'; '.join(dict.fromkeys(causes))}). "
            "Choose others."
        )
    levels = [None] if epsilons is None else _distinct_epsilons(epsilons)
    return Plan(
        problem,
        algorithms,
        declined,
        levels,
        trials,
        seed,
        conditions,
        {},
        has_typed_labels,
        target,
    )


def _distinct_epsilons(epsilons: Sequence[float]) -> list[float | None]:
    if len(epsilons) == 0:
        raise InputError("Give at least one epsilon, such as 0.1.", "epsilons")
    for epsilon in epsilons:
        if not 0 < epsilon < math.inf:
            raise InputError(
                f"Epsilon must be positive and finite, such as 0.1, not {epsilon:g}.", "epsilons"
            )
    return list(dict.fromkeys(map(float, epsilons)))
