"""A race among algorithms for the lowest level that meets a target, then its confirmation.

A level is an epsilon or a number of records: anything whose growth tends to lower the error.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.advice.crossing import Crossing
from dpcomp.bench.advice.trials import (
    SHARE,
    Runner,
    bounding_rank,
    seconds_per_trial,
    upper_bound,
)
from dpcomp.bench.setting import Setting, TrialError
from dpcomp.bench.task import Conditions, Scores, content_key
from dpcomp.privacy.noise import Floats

RISK = 0.05
"""The chance, over all attempts, of confirming a level that misses the target."""
LEAST_CONFIRMING = 400

_MOST_CONFIRMING, _CONFIRMING_SECONDS = 10_000, 1.0
# Ranking at a given level has no margin to keep small.
_MOST_RANKING = 4000
_FINALISTS, _ATTEMPTS = 4, 8
# Heats are noisy: an algorithm is a finalist while its error is at most this much greater.
_WITHIN_REACH = 1.5
_NORMAL_QUANTILE = 1.645
_FIRST_RISE = 1.015

Target = Callable[[float], float]
"""The acceptable error at a level."""


@dataclass(frozen=True)
class Pace:
    """How many trials a task's errors need, and how a bound is had from them."""

    heat_trials: int
    least_confirming: int
    bound: Callable[[Floats, float], float]
    spread: float = 1.0
    """How much one trial's error varies, where that of range queries is 1."""
    stride: float = 1.0
    """An error that is 1% too high calls for a level that is so many percent higher."""


BY_COUNTING = Pace(30, LEAST_CONFIRMING, upper_bound)


@dataclass(frozen=True)
class _Round:
    thrift: int
    """It draws at most one in so many of a confirmation's trials at one level."""
    lead: float
    """An algorithm takes over from the leader if it meets the target this much lower."""


# The rough round finds a good leader, so that the fine one dismisses most rivals in a few trials.
_ROUGH, _FINE = _Round(thrift=25, lead=1.1), _Round(thrift=2, lead=1.035)


@dataclass(frozen=True)
class Candidate:
    label: str
    algorithm: Algorithm
    choices: Conditions = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return ", ".join([self.label, *(f"{name} {x}" for name, x in self.choices.items())])


@dataclass(frozen=True)
class Verdict:
    """Trials that took no part in choosing what they measure."""

    label: str
    level: float
    setting: Setting
    errors: Floats
    """Each trial's, by the search's measure."""
    scores: Scores
    risk: float
    bound: float
    """On the 95th percentile of `errors`."""

    @property
    def p95(self) -> float:
        return float(np.quantile(self.errors, SHARE))


@dataclass
class Search:
    candidates: Mapping[str, Candidate]
    """By name."""
    pose: Callable[[Candidate, float, int], Setting]
    """From a candidate, a level and a seed."""
    seed: int
    least_trials: int
    runner: Runner
    measure: str
    """The score that is limited."""
    risk: float = RISK
    pace: Pace = BY_COUNTING
    failures: dict[str, str] = field(default_factory=dict)
    _draws: int = 0

    def __post_init__(self) -> None:
        self._risk_left = self.risk

    def heats(self, level: float) -> dict[str, float]:
        """Each candidate's 95th percentile, roughly."""
        heats = {}
        for label in self._cheapest_first(level):
            with self._dropping_on_failure(label):
                heats[label] = _smooth_p95(self._errors(label, level, self.pace.heat_trials))
        return heats

    def best_at(self, level: float) -> list[Verdict]:
        """The few algorithms with the lowest 95th percentile, best first."""
        finalists, verdicts = _finalists(self.heats(level)), []
        for label in finalists:
            with self._dropping_on_failure(label):
                trials = self._confirming_trials(label, level, _MOST_RANKING)
                verdicts.append(self._judge(label, level, trials, self._risk_left / len(finalists)))
        return sorted(verdicts, key=lambda verdict: verdict.p95)

    def lowest(self, target: Target, low: float, high: float) -> Verdict | None:
        """The lowest level at which some algorithm is confirmed to meet `target(level)`."""
        labels = self._cheapest_first(high)
        while labels:
            favourite = self._race(labels, _ROUGH, target, low, high, high)
            first, start = favourite or (labels[0], high)
            ordered = sorted(labels, key=lambda label: label != first)
            if not (leader := self._race(ordered, _FINE, target, low, high, start)):
                break
            label, level = leader
            with self._dropping_on_failure(label):
                if verdict := self._confirm(label, target, level, high):
                    return verdict
            labels.remove(label)
        return None

    def _race(
        self,
        labels: list[str],
        round_: _Round,
        target: Target,
        low: float,
        high: float,
        start: float,
    ) -> tuple[str, float] | None:
        """The leader and its level, once each algorithm in turn has tried to undercut it."""
        leader = None
        for label in labels:
            trials = self._confirming_trials(label, high)
            errors = functools.partial(self._errors, label)
            share, most = _share_to_pass(trials, self.risk), max(2, trials // round_.thrift)
            crossing = Crossing(errors, target, min(share, 1), most, self.pace.spread)
            with self._dropping_on_failure(label):
                if level := crossing.find(low, high, start):
                    leader = label, level
                    start = high = level / round_.lead
            if high < low:
                break
        return leader

    def _confirm(self, label: str, target: Target, level: float, high: float) -> Verdict | None:
        trials = self._confirming_trials(label, level)
        for attempt in range(_ATTEMPTS):
            level = min(_rounded_up(min(level, high)), high)
            self._risk_left /= 2
            verdict = self._judge(label, level, trials, self._risk_left)
            if verdict.bound <= target(level):
                return verdict
            if level == high:
                break
            # The rises grow, for an error that hardly falls with the level.
            excess = verdict.bound / target(level) * _FIRST_RISE ** (2**attempt)
            level *= excess**self.pace.stride
        return None

    def _judge(self, label: str, level: float, trials: int, risk: float) -> Verdict:
        setting = self._fresh(label, level)
        scores = self.runner.scores(setting, trials)
        errors, label = scores[self.measure], self.candidates[label].label
        return Verdict(label, level, setting, errors, scores, risk, self.pace.bound(errors, risk))

    def _confirming_trials(self, label: str, level: float, most: int = _MOST_CONFIRMING) -> int:
        """More where they are cheap, for a tighter bound."""
        affordable = int(_CONFIRMING_SECONDS / self._seconds(label, level)) // 100 * 100
        return max(self.least_trials, self.pace.least_confirming, min(affordable, most))

    def _cheapest_first(self, level: float) -> list[str]:
        return sorted(self.candidates, key=lambda label: self._seconds(label, level))

    def _seconds(self, label: str, level: float) -> float:
        return seconds_per_trial(self.pose(self.candidates[label], level, self.seed))

    def _errors(self, label: str, level: float, trials: int) -> Floats:
        return self.runner.scores(self._fresh(label, level), trials)[self.measure]

    def _fresh(self, label: str, level: float) -> Setting:
        """An algorithm that has failed once is out of the race."""
        if label in self.failures:
            raise TrialError(self.failures[label])
        self._draws += 1
        seed = int(content_key("advice", self.seed, self._draws)[:12], 16)
        return self.pose(self.candidates[label], level, seed)

    @contextlib.contextmanager
    def _dropping_on_failure(self, label: str) -> Iterator[None]:
        try:
            yield
        except TrialError as error:
            self.failures[label] = str(error)


def _share_to_pass(trials: int, risk: float) -> float:
    """The share of trials to meet the target, so that a confirmation of so many usually passes."""
    return bounding_rank(trials, risk / 2) / trials + 0.5 * math.sqrt(SHARE * (1 - SHARE) / trials)


def _finalists(scores: Mapping[str, float]) -> list[str]:
    ordered = sorted(scores, key=scores.__getitem__)[:_FINALISTS]
    return [label for label in ordered if scores[label] <= _WITHIN_REACH * scores[ordered[0]]]


def _smooth_p95(errors: Floats) -> float:
    """Steadier than the percentile itself in few trials, and only used to choose finalists."""
    return float(errors.mean() + _NORMAL_QUANTILE * errors.std(ddof=1))


def _rounded_up(level: float) -> float:
    """To three digits, so that the level that is confirmed is the one that is printed."""
    unit = 10.0 ** (math.floor(math.log10(level)) - 2)
    return float(f"{math.ceil(level / unit - 1e-9) * unit:.3g}")
