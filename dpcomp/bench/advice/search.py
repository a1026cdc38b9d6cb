"""A race among algorithms for the lowest level that meets a target, then its confirmation.

A level is an epsilon or a number of records: anything whose growth tends to lower the error.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.noise import Floats
from dpcomp.bench.advice.trials import SHARE, Runner, bounding_rank, upper_bound
from dpcomp.bench.setting import Setting, TrialError
from dpcomp.bench.task import content_key

RISK = 0.05
"""The chance, over all attempts, of confirming a level that misses the target."""
LEAST_CONFIRMING = 400

_SCREENING, _HEAT, _FINAL = 10, 30, 150
_MOST_CONFIRMING, _CONFIRMING_SECONDS = 4000, 1.0
_FINALISTS, _ATTEMPTS, _STEPS = 4, 8, 14
# Heats are noisy: an algorithm stays in the race while it needs at most this much more.
_WITHIN_REACH = 1.5
_AS_GOOD = 1.04
_NORMAL_QUANTILE = 1.645


@dataclass(frozen=True)
class Verdict:
    """Trials that took no part in choosing what they measure."""

    label: str
    level: float
    setting: Setting
    errors: Floats
    bound: float
    """On their 95th percentile."""

    @property
    def p95(self) -> float:
        return float(np.quantile(self.errors, SHARE))


@dataclass
class Search:
    algorithms: Mapping[str, Algorithm]
    pose: Callable[[Algorithm, float, int], Setting]
    """From an algorithm, a level and a seed."""
    seed: int
    least_trials: int
    runner: Runner
    failures: dict[str, str] = field(default_factory=dict)
    _draws: int = 0

    def best_at(self, level: float) -> list[Verdict]:
        """The few algorithms with the lowest 95th percentile, best first."""
        heats = {}
        for label in self._cheapest_first(level):
            if (errors := self._errors(label, level, _HEAT)) is not None:
                heats[label] = _smooth_p95(errors)
        finalists = _finalists(heats)
        verdicts = (self._judge(label, level, RISK / len(finalists)) for label in finalists)
        return sorted(filter(None, verdicts), key=lambda verdict: verdict.p95)

    def lowest(self, target: Callable[[float], float], low: float, high: float) -> Verdict | None:
        """The lowest level at which some algorithm is confirmed to meet `target(level)`."""
        heats: dict[str, float] = {}
        for label in self._cheapest_first(high):
            start = min(high, _WITHIN_REACH * min(heats.values(), default=high))
            errors = self._errors(label, start, _SCREENING)
            if errors is None or np.median(errors) > target(start):
                continue
            if level := self._crossing(label, target, start, (low, high), _HEAT, _smooth_p95):
                heats[label] = level
        finals = {}
        for label in _finalists(heats):
            level = self._crossing(label, target, heats[label], (low, high), _FINAL, _p95)
            finals[label] = level or high
        while finals:
            # Of equally good algorithms the cheapest wins, and not the luckiest.
            good = [label for label in finals if finals[label] <= _AS_GOOD * min(finals.values())]
            label = min(good, key=list(heats).index)
            if verdict := self._confirm(label, target, finals.pop(label), (low, high)):
                return verdict
        return None

    def _crossing(
        self,
        label: str,
        target: Callable[[float], float],
        level: float,
        limits: tuple[float, float],
        trials: int,
        statistic: Callable[[Floats], float],
    ) -> float | None:
        """Where the statistic meets the target, to within the noise of so many trials."""
        low, high = limits
        closeness = 1 + 0.5 / math.sqrt(trials)
        missed, met, stride = 0.0, math.inf, 1.0
        for _ in range(_STEPS):
            if (errors := self._errors(label, level, trials)) is None:
                return None
            excess = max(statistic(errors) / target(level), 1e-6)
            missed, met = (level, met) if excess > 1 else (missed, level)
            if missed == high:
                return None
            if met == low or met < missed * closeness:
                break
            # Noise shrinks as 1 / level. Bias shrinks more slowly, so strides lengthen.
            level = min(max(level * min(excess, 1e6) ** stride, low), high)
            if missed and met < math.inf:
                if 1 / closeness < excess < closeness:
                    return level
                if not missed < level < met or stride > 2:
                    level = math.sqrt(missed * met)
            stride *= 1.5
        return min(met, high)

    def _confirm(
        self,
        label: str,
        target: Callable[[float], float],
        level: float,
        limits: tuple[float, float],
    ) -> Verdict | None:
        low, high = limits
        trials = self._confirming_trials(label, level)
        # A rehearsal sets the level where the bound, and not only the percentile, should pass.
        rank = bounding_rank(trials, RISK / 2)
        for _ in range(2):
            if (errors := self._errors(label, level, trials)) is None:
                return None
            excess = 1.02 * float(np.sort(errors)[rank - 1]) / target(level)
            level = min(max(level * max(excess, 0.7), low), high)
            if 0.97 < excess < 1.1:
                break
        for attempt in range(1, _ATTEMPTS + 1):
            level = min(_rounded_up(level), high)
            # Each attempt takes half of the risk that is left.
            if not (verdict := self._judge(label, level, RISK / 2**attempt)):
                return None
            if verdict.bound <= target(level):
                return verdict
            if level == high:
                return None
            level *= (1.02 * verdict.bound / target(level)) ** attempt
        return None

    def _judge(self, label: str, level: float, risk: float) -> Verdict | None:
        setting = self._fresh(label, level)
        errors = self._run(label, setting, self._confirming_trials(label, level))
        if errors is None:
            return None
        return Verdict(label, level, setting, errors, upper_bound(errors, risk))

    def _confirming_trials(self, label: str, level: float) -> int:
        """More where they are cheap, for a tighter bound. Estimates keep this repeatable."""
        affordable = int(_CONFIRMING_SECONDS / self._seconds(label, level)) // 100 * 100
        return max(self.least_trials, LEAST_CONFIRMING, min(affordable, _MOST_CONFIRMING))

    def _cheapest_first(self, level: float) -> list[str]:
        return sorted(self.algorithms, key=lambda label: self._seconds(label, level))

    def _seconds(self, label: str, level: float) -> float:
        return self.pose(self.algorithms[label], level, self.seed).seconds_per_trial

    def _errors(self, label: str, level: float, trials: int) -> Floats | None:
        return self._run(label, self._fresh(label, level), trials)

    def _fresh(self, label: str, level: float) -> Setting:
        self._draws += 1
        seed = int(content_key("advice", self.seed, self._draws)[:12], 16)
        return self.pose(self.algorithms[label], level, seed)

    def _run(self, label: str, setting: Setting, trials: int) -> Floats | None:
        """An algorithm that has failed once is out of the race."""
        if label in self.failures:
            return None
        try:
            return self.runner.errors(setting, trials)
        except TrialError as error:
            self.failures[label] = str(error)
            return None


def _finalists(scores: Mapping[str, float]) -> list[str]:
    ordered = sorted(scores, key=scores.__getitem__)[:_FINALISTS]
    return [label for label in ordered if scores[label] <= _WITHIN_REACH * scores[ordered[0]]]


def _p95(errors: Floats) -> float:
    return float(np.quantile(errors, SHARE))


def _smooth_p95(errors: Floats) -> float:
    """Steadier than the percentile itself in few trials, and only used to choose finalists."""
    return float(errors.mean() + _NORMAL_QUANTILE * errors.std(ddof=1))


def _rounded_up(level: float) -> float:
    """To three digits, so that the level that is confirmed is the one that is printed."""
    unit = 10.0 ** (math.floor(math.log10(level)) - 2)
    return float(f"{math.ceil(level / unit - 1e-9) * unit:.3g}")
