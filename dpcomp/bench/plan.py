"""An experiment before it runs: every algorithm at every epsilon on one problem."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dpcomp.algorithms import registry
from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.setting import RUNS_PER_SAMPLE, Setting
from dpcomp.bench.task import Problem, get_task
from dpcomp.errors import InputError

_UNITS_TO_COMPARE = 5


@dataclass(frozen=True)
class Plan:
    problem: Problem
    algorithms: Mapping[str, Algorithm]
    """By label: the name and parameters as the user gave them."""
    declined: Mapping[str, str]
    epsilons: Sequence[float]
    trials: int
    seed: int

    def settings(self) -> Iterator[tuple[str, Setting]]:
        for label, algorithm in self.algorithms.items():
            for epsilon in self.epsilons:
                yield label, Setting(self.problem, algorithm, epsilon, self.seed)

    def warm_up(self) -> None:
        for algorithm in self.algorithms.values():
            algorithm.warm_up()

    @property
    def total_trials(self) -> int:
        return len(self.algorithms) * len(self.epsilons) * self.trials

    @property
    def notes(self) -> list[str]:
        notes = [f"{label} was not run: {why}." for label, why in self.declined.items()]
        enough = _UNITS_TO_COMPARE * (RUNS_PER_SAMPLE if self.problem.resampled else 1)
        if len(self.algorithms) > 1 and self.trials < enough:
            notes.append(
                "These are too few trials to tell algorithms apart, so poor ones may count as "
                f"competitive. Ask for {enough} or more."
            )
        return notes


def default_labels(task_name: str) -> list[str]:
    """Every installed algorithm that has the guarantee which the task asks for."""
    guarantee = get_task(task_name).guarantee
    algorithms = registry.installed(task_name)
    return [name for name, algorithm in algorithms.items() if algorithm.guarantee is guarantee]


def make_plan(
    problem: Problem, labels: Sequence[str], epsilons: Sequence[float], trials: int, seed: int
) -> Plan:
    if not labels:
        raise InputError("Choose at least one algorithm.", "algorithms")
    if trials < 1:
        raise InputError(f"Ask for at least one trial, not {trials}.", "trials")
    algorithms: dict[str, Algorithm] = {}
    declined = {}
    for label in labels:
        algorithm = registry.resolve(problem.task_name, label)
        if reason := problem.declined_by(algorithm):
            declined[label] = reason
        elif algorithm not in algorithms.values():
            algorithms[label] = algorithm
    if not algorithms:
        reasons = "; ".join(f"{label}: {reason}" for label, reason in declined.items())
        raise InputError(f"None of these algorithms can run here ({reasons}). Choose others.")
    return Plan(problem, algorithms, declined, _distinct_epsilons(epsilons), trials, seed)


def _distinct_epsilons(epsilons: Sequence[float]) -> list[float]:
    if len(epsilons) == 0:
        raise InputError("Give at least one epsilon, such as 0.1.", "epsilons")
    for epsilon in epsilons:
        if not 0 < epsilon < math.inf:
            raise InputError(
                f"Epsilon must be positive and finite, such as 0.1, not {epsilon:g}.", "epsilons"
            )
    return list(dict.fromkeys(map(float, epsilons)))
