"""The errors of independent trials, and what they say about the 95th percentile."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrik

from dpcomp.algorithms.noise import Floats
from dpcomp.bench.local import processes_for, run_parts
from dpcomp.bench.setting import Setting, TrialError

SHARE = 0.95
"""How often a release must meet its target."""


@dataclass(frozen=True)
class Runner:
    jobs: int | None = None
    on_trials: Callable[[int], object] = lambda trials: None

    def errors(self, setting: Setting, trials: int) -> Floats:
        """Each trial's ranking score. Raises `TrialError`."""
        runs = _runs_per_sample(setting)
        parts = [([setting], sample, runs, None) for sample in range(math.ceil(trials / runs))]
        processes = processes_for(trials * setting.seconds_per_trial, self.jobs)
        found = []
        for (outcome,) in run_parts(parts, processes):
            if isinstance(outcome, TrialError):
                raise outcome
            found.append(outcome[setting.problem.task.ranked_by])
            self.on_trials(runs)
        return np.concatenate(found)


def _runs_per_sample(setting: Setting) -> int:
    """Runs that share resampled data are not independent, so each gets a sample of its own."""
    return setting.problem.task.runs_per_sample if setting.problem.samples == 1 else 1


def trial_number(setting: Setting, position: int) -> int:
    """The setting's trial behind a position in `Runner.errors`."""
    return position * setting.problem.task.runs_per_sample // _runs_per_sample(setting)


def bounding_rank(trials: int, risk: float) -> int:
    """The k-th smallest error lies below the true 95th percentile with a chance of at most `risk`.

    It does so only if k or more trials fall below that percentile, and their number is binomial
    whatever the distribution of the errors.
    """
    return math.ceil(bdtrik(1 - risk, trials, SHARE)) + 1


def upper_bound(errors: Floats, risk: float) -> float:
    rank = bounding_rank(len(errors), risk)
    return float(np.sort(errors)[rank - 1]) if rank <= len(errors) else math.inf
