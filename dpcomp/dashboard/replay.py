"""One trial run again from its seed, to show what it released."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.noise import Floats, Ints
from dpcomp.algorithms.ranges.common.queries import Workload
from dpcomp.bench.ranges.metrics import query_errors
from dpcomp.bench.ranges.problem import TASK, RangeProblem
from dpcomp.bench.ranges.workloads import MAX_QUERIES
from dpcomp.bench.setting import TrialError
from dpcomp.dashboard.links import release_query
from dpcomp.errors import InputError
from dpcomp.experiments.models import Batch, Experiment, Setting
from dpcomp.jobs.options import number_text

# All ranges can number billions. A sample this large draws the same curve.
_SAMPLED_QUERIES = 100_000


@dataclass(frozen=True, eq=False)
class Replay:
    label: str
    epsilon: float
    trial: int
    """Counted from 1, as on the page."""
    truth: Floats
    estimate: Floats
    rmse: float
    """Over the whole workload, as it was scored."""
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

    def link(self, **more: int) -> str:
        return release_query(self.label, self.epsilon, **{"trial": self.trial, **more})


def replay_trial(experiment: Experiment, asked: Mapping[str, str]) -> Replay:
    """The trial that a page's address names. It must be one that a worker has finished."""
    label, epsilon = asked.get("algorithm", ""), asked.get("epsilon", "")
    entries = experiment.entries.select_related("setting")
    for entry in entries:
        if entry.label == label and number_text(entry.setting.epsilon or 0) == epsilon:
            break
    else:
        raise InputError("This experiment has no such point. Click one in the figure.")
    trial = number_in(asked, "trial", experiment.trials) or 1
    sample, run = divmod(trial - 1, TASK.runs_per_sample)
    if not Batch.objects.filter(setting=entry.setting, sample=sample, scored__gt=run).exists():
        raise InputError(f"Trial {trial} has no result yet. Choose another, or wait a moment.")
    try:
        return _replay(label, entry.setting.key, trial)
    except TrialError as error:
        raise InputError(f"This trial cannot be shown: {error}. Evaluate again.") from error


def number_in(asked: Mapping[str, str], name: str, most: int) -> int | None:
    if not (text := asked.get(name)):
        return None
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
        raise InputError(f"There is no such {name}. Choose one from 1 to {most:,}.")
    return int(text)


@functools.lru_cache(maxsize=4)
def _replay(label: str, setting_key: str, trial: int) -> Replay:
    setting = Setting.objects.get(key=setting_key).runnable()
    problem = setting.problem
    assert isinstance(problem, RangeProblem)
    assert setting.epsilon
    x = problem.sample(setting.seed, (trial - 1) // TASK.runs_per_sample)
    (estimate,) = problem.release(setting.algorithm, setting.epsilon, x, setting.noise([trial - 1]))
    queries = problem.workload
    (rmse,) = query_errors(queries, (estimate - x)[np.newaxis]).rmse
    if is_sample := len(queries) > MAX_QUERIES:
        drawn = np.random.default_rng(0).choice(len(queries), _SAMPLED_QUERIES, replace=False)
        queries = queries.take(np.sort(drawn))
    return Replay(label, setting.epsilon, trial, x, estimate, float(rmse), queries, is_sample)
