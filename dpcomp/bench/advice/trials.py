"""The errors of independent trials, and what they say about the 95th percentile."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtrik, nctdtrit, ndtri

from dpcomp.bench.local import processes_for, run_parts
from dpcomp.bench.setting import Setting, TrialError
from dpcomp.bench.steps import Steps
from dpcomp.bench.task import Scores
from dpcomp.privacy.noise import Floats

SHARE = 0.95
"""How often a release must meet its target."""

# Quick trials run in long batches, as starting one costs as much as several of them.
_BATCH_SECONDS = 0.004
# What a trial adds if it has a sample, and so a batch, of its own.
_SAMPLING_SECONDS = 2e-4
_STEP_SECONDS = 0.5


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
        processes = processes_for(trials * seconds, self.jobs)
        run = functools.partial(self._run, processes, setting.problem.advised_scores)
        if not self.steps:
            return run(parts)
        size = math.ceil(_STEP_SECONDS / (seconds * runs * together))
        return _joined(
            self.steps.once(f"{setting.key} {at}", functools.partial(run, parts[at : at + size]))
            for at in range(0, len(parts), size)
        )

    def _run(self, processes: int, kept: Sequence[str], parts: Sequence[Any]) -> Scores:
        batches = []
        for (outcome,) in run_parts(parts, processes):
            if isinstance(outcome, TrialError):
                raise outcome
            batches.append({name: outcome[name] for name in kept if name in outcome})
            self.on_trials(len(outcome[kept[0]]))
        return _joined(batches)


def _joined(parts: Iterable[Scores]) -> Scores:
    batches = list(parts)
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def seconds_per_trial(setting: Setting) -> float:
    """An estimate and not a timing, so that a search is repeatable."""
    is_sampled = setting.problem.samples != 1
    sampling = is_sampled * (_SAMPLING_SECONDS + setting.posed.seconds_per_sample)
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


def normal_bound(errors: Floats, risk: float) -> float:
    """The same from far fewer trials, if their errors are about normal: a tolerance bound."""
    root = math.sqrt(len(errors))
    factor = nctdtrit(len(errors) - 1, ndtri(SHARE) * root, 1 - risk) / root
    return float(errors.mean() + factor * errors.std(ddof=1))
