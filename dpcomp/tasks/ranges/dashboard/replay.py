"""One trial run again from its seed, to show what it released."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.algorithms.ranges.common.workloads import MAX_QUERIES
from dpcomp.dashboard.trials import REPLAYS_KEPT, Trial, find_trial, shown_or_refused
from dpcomp.experiments.models import Experiment
from dpcomp.privacy.noise import Floats, Ints
from dpcomp.tasks.ranges.metrics import query_errors
from dpcomp.tasks.ranges.problem import RangeProblem, replayed

# All ranges can number billions. A sample this large draws the same curve.
_SAMPLED_QUERIES = 100_000


@dataclass(frozen=True, eq=False)
class Replay:
    trial: Trial
    truth: Floats
    estimate: Floats
    rmse: float
    worst_error: float
    """Both are over the whole workload, as it was scored."""
    queries: Workload
    is_sample_of_queries: bool

    @functools.cached_property
    def answers(self) -> Floats:
        return self.queries.answer(self.truth)

    @functools.cached_property
    def errors(self) -> Floats:
        return self.queries.answer(self.estimate - self.truth)

    @functools.cached_property
    def by_error(self) -> Ints:
        return np.argsort(np.abs(self.errors), kind="stable")


def replay_trial(experiment: Experiment, asked: Mapping[str, str]) -> Replay:
    """The trial that a page's address names. It must be one that a worker has finished."""
    trial = find_trial(experiment, asked)
    # A replay that was kept may come from an experiment with other trials.
    return replace(_replay(trial), trial=trial)


@functools.lru_cache(maxsize=REPLAYS_KEPT)
def _replay(trial: Trial) -> Replay:
    setting, problem = trial.setting, trial.setting.posed
    assert isinstance(problem, RangeProblem)
    with shown_or_refused():
        x, estimate = replayed(setting, trial.number - 1)
    queries = problem.workload
    scored = query_errors(queries, (estimate - x)[np.newaxis])
    rmse, worst = scored.rmse.item(), scored.largest.item()
    if is_sample := len(queries) > MAX_QUERIES:
        drawn = np.random.default_rng(0).choice(len(queries), _SAMPLED_QUERIES, replace=False)
        queries = queries.take(np.sort(drawn))
    return Replay(trial, x, estimate, rmse, worst, queries, is_sample)
