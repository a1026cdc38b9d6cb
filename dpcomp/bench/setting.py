"""A setting, and the trials that measure it."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench import clock
from dpcomp.bench.task import Conditions, Problem, Scores, content_key, seeded
from dpcomp.privacy.guarantees import Allowance
from dpcomp.privacy.noise import Noise, Stream
from dpcomp.privacy.targets import PURE, Target

NOT_FINITE = "its output is not finite"


class TrialError(RuntimeError):
    """An algorithm gave no usable result. The message says why."""


class LaunchError(TrialError):
    """This machine could not start a program, which is no fault of the program's."""


class LimitError(TrialError):
    """A program passed a limit. Its other trials would only wait to do the same."""


def all_finite(scores: Scores) -> bool:
    return all(np.isfinite(values).all() for values in scores.values())


@functools.cache
def versions() -> str:
    """The software that figures depend on, recorded with each result."""
    packages = ("dpcomp", "numpy", "scipy", "scikit-learn")
    return ", ".join(f"{package} {version(package)}" for package in packages)


@dataclass(frozen=True)
class Setting:
    """One algorithm at one epsilon on one problem."""

    problem: Problem
    algorithm: Algorithm
    epsilon: float | None
    seed: int
    conditions: Conditions = field(default_factory=dict)
    target: Target = PURE

    def __post_init__(self) -> None:
        object.__setattr__(self, "algorithm", self.algorithm.for_target(self.target))
        object.__setattr__(self, "target", self.target.as_met_by(self.algorithm.guarantee))

    @property
    def allowance(self) -> Allowance | None:
        return self.epsilon and self.target.allowance(self.algorithm.guarantee, self.epsilon)

    @functools.cached_property
    def posed(self) -> Problem:
        """The problem as the algorithm meets it."""
        return self.problem.under(self.conditions)

    @functools.cached_property
    def key(self) -> str:
        """Equal keys mean equal trials, so work is shared and any trial can be replayed."""
        return self._key_with(self.posed.key)

    @functools.cached_property
    def _noise_key(self) -> str:
        return self._key_with(self.posed.noise_key)

    def _key_with(self, problem_key: str) -> str:
        algorithm = self.algorithm
        identity = [algorithm.name, algorithm.version, algorithm.parameters]
        problem = [self.problem.task_name, problem_key]
        level = self.epsilon and float(self.epsilon)
        relaxed = [] if self.target == PURE else [self.target.to_json()]
        return content_key(problem, identity, level, int(self.seed), *relaxed)

    @functools.cached_property
    def seconds_per_trial(self) -> float:
        return self.posed.seconds_per_trial(self.algorithm)

    def noise(self, trials: Iterable[int]) -> Noise:
        return Noise(Stream(seeded(self._noise_key, trial)) for trial in trials)

    def run_batch(self, sample: int, runs: int) -> Scores:
        """Score the first `runs` trials on a sample."""
        first = sample * self.problem.task.runs_per_sample
        noise = self.noise(range(first, first + runs))
        try:
            self.problem.warm_up()
            self.algorithm.warm_up()
            started = clock.cpu_seconds()
            scores = self.posed.score(self.algorithm, self.allowance, self.seed, sample, noise)
        except TrialError:
            raise
        except Exception as error:
            # One algorithm's fault must not cost the user the others' results.
            raise TrialError(f"{type(error).__name__}: {error}") from error
        if not all_finite(scores):
            raise TrialError(NOT_FINITE)
        return {**scores, "cpu_seconds": np.full(runs, (clock.cpu_seconds() - started) / runs)}
