"""The errors of independent trials, and what they say about the 95th percentile."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtrik

from dpcomp.bench.local import processes_for, run_parts
from dpcomp.bench.setting import Setting, TrialError
from dpcomp.bench.steps import Steps
from dpcomp.bench.task import Scores
from dpcomp.privacy.noise import Floats
from dpcomp.tasks.ranges.problem import RangeProblem

SHARE = 0.95
"""How often a release must meet its target."""
RMS, WORST, RELATIVE = "rmse", "max_error", "max_relative_error"
"""The scores that a target can limit."""

# Quick trials run in long batches, as starting one costs as much as several of them.
_BATCH_SECONDS = 0.004
# What a trial adds if it has a sample, and so a batch, of its own.
_SAMPLING_SECONDS = 2e-4
_STEP_SECONDS = 0.5
_CAPPING_SECONDS, _CAPPING_SECONDS_PER_ROW = 6e-4, 1.2e-8


@dataclass(frozen=True)
class Runner:
    jobs: int | None = None
    on_trials: Callable[[int], object] = lambda trials: None
    steps: Steps | None = None

    def scores(self, setting: Setting, trials: int) -> Scores:
        """Of at least so many trials. Raises `TrialError`."""
        runs, seconds = _runs_per_sample(setting), seconds_per_trial(setting)
        samples = math.ceil(trials / runs)
        together = math.ceil(_BATCH_SECONDS / seconds / runs) if setting.problem.samples == 1 else 1
        parts = [
            ([setting], sample, runs * min(together, samples - sample), None)
            for sample in range(0, samples, together)
        ]
        run = functools.partial(self._run, processes=processes_for(trials * seconds, self.jobs))
        if not self.steps:
            return run(parts)
        size = math.ceil(_STEP_SECONDS / (seconds * runs * together))
        return _joined(
            self.steps.once(f"{setting.key} {at}", functools.partial(run, parts[at : at + size]))
            for at in range(0, len(parts), size)
        )

    def _run(self, parts: Sequence[Any], processes: int) -> Scores:
        batches = []
        for (outcome,) in run_parts(parts, processes):
            if isinstance(outcome, TrialError):
                raise outcome
            batches.append(outcome)
            self.on_trials(len(outcome["rmse"]))
        return _joined(batches)


def _joined(parts: Iterable[Scores]) -> Scores:
    batches = list(parts)
    kept = [name for name in (RMS, WORST, RELATIVE) if name in batches[0]]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in kept}


def seconds_per_trial(setting: Setting) -> float:
    """An estimate and not a timing, so that a search is repeatable."""
    assert isinstance(setting.posed, RangeProblem)
    sampling = 0 if setting.problem.samples == 1 else _SAMPLING_SECONDS
    if setting.posed.people:
        sampling += _CAPPING_SECONDS + _CAPPING_SECONDS_PER_ROW * setting.posed.records
    return sampling + setting.posed.seconds_per_further_trial(setting.algorithm)


def _runs_per_sample(setting: Setting) -> int:
    """Runs that share resampled data are not independent, so each gets a sample of its own."""
    return setting.problem.task.runs_per_sample if setting.problem.samples == 1 else 1


def trial_number(setting: Setting, position: int) -> int:
    """The setting's trial behind a position in `Runner.scores`."""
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
