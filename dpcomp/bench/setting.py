"""A setting, and the trials that measure it."""

import functools
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.noise import Noise, Stream
from dpcomp.bench.task import Problem, Scores, content_key, seeded

RUNS_PER_SAMPLE = 5
"""Trial t is run t % 5 on sample t // 5. A sample's runs are computed together, as one batch."""

NOT_FINITE = "its output is not finite"


class TrialError(RuntimeError):
    """An algorithm gave no usable result. The message says why."""


def all_finite(scores: Scores) -> bool:
    return all(np.isfinite(values).all() for values in scores.values())


def batch_sizes(trials: int) -> list[int]:
    """The number of runs on each sample."""
    return [min(RUNS_PER_SAMPLE, trials - first) for first in range(0, trials, RUNS_PER_SAMPLE)]


@functools.cache
def versions() -> str:
    """The software that figures depend on, recorded with each result."""
    return ", ".join(f"{package} {version(package)}" for package in ("dpcomp", "numpy", "scipy"))


@dataclass(frozen=True)
class Setting:
    """One algorithm at one epsilon on one problem."""

    problem: Problem
    algorithm: Algorithm
    epsilon: float
    seed: int

    @functools.cached_property
    def key(self) -> str:
        """Equal keys mean equal trials, so work is shared and any trial can be replayed."""
        algorithm = self.algorithm
        identity = [algorithm.name, algorithm.version, algorithm.parameters]
        problem = [self.problem.task_name, self.problem.key]
        return content_key(problem, identity, float(self.epsilon), int(self.seed))

    def noise(self, trials: Iterable[int]) -> Noise:
        return Noise(Stream(seeded(self.key, trial)) for trial in trials)

    def run_batch(self, sample: int, runs: int) -> Scores:
        """Score the first `runs` trials on a sample."""
        first = sample * RUNS_PER_SAMPLE
        noise = self.noise(range(first, first + runs))
        try:
            self.algorithm.warm_up()
            started = time.thread_time()
            scores = self.problem.score(self.algorithm, self.epsilon, self.seed, sample, noise)
        except TrialError:
            raise
        except Exception as error:
            # One algorithm's fault must not cost the user the others' results.
            raise TrialError(f"{type(error).__name__}: {error}") from error
        if not all_finite(scores):
            raise TrialError(NOT_FINITE)
        return {**scores, "cpu_seconds": np.full(runs, (time.thread_time() - started) / runs)}
