"""From each entry's results on a benchmark's cases to its place. Sites and commands share it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.bench.regret import Regret, rank_by_regret
from dpcomp.bench.statistics import Key, margin_over_cases, pareto_set
from dpcomp.bench.task import Task
from dpcomp.planning.contestants import CaseResult
from dpcomp.privacy.noise import Floats

_OF_REGRET = {
    **{"rank": "rank", "tied": "is_tied", "regret": "regret"},
    **{"regret_low": "low", "regret_high": "high", "standing": "standing"},
}


@dataclass(frozen=True)
class Tradeoff:
    """Means over the cases, of the ranking score and of what it is traded against."""

    loss: float
    loss_margin: float
    leak: float
    is_on_front: bool


@dataclass(frozen=True, kw_only=True)
class Placing:
    """It has a `regret`, a `tradeoff`, or the reason why it is `unranked`."""

    cases: Sequence[CaseResult] = ()
    regret: Regret | None = None
    tradeoff: Tradeoff | None = None
    unranked: str | None = None

    @property
    def seconds(self) -> float | None:
        return float(np.mean([case["seconds"] for case in self.cases])) if self.cases else None

    @property
    def competitive_cases(self) -> int | None:
        return sum(self.regret.competitive) if self.regret else None

    @property
    def error(self) -> float | None:
        """The geometric mean over the cases."""
        means = [max(float(np.mean(case["errors"])), 1e-300) for case in self.cases]
        return float(np.exp(np.log(means).mean())) if self.regret else None

    def figures(self, task: Task) -> dict[str, Any]:
        if task.traded_against:
            tradeoff = self.tradeoff
            own = {
                "pareto": tradeoff and tradeoff.is_on_front,
                f"{task.ranked_by}_mean": tradeoff and tradeoff.loss,
                f"{task.ranked_by}_margin": tradeoff and tradeoff.loss_margin,
                task.traded_against: tradeoff and tradeoff.leak,
            }
        else:
            own = {key: getattr(self.regret, name, None) for key, name in _OF_REGRET.items()}
            own |= {"competitive_cases": self.competitive_cases, "error": self.error}
        return own | {"seconds_per_trial": self.seconds, "unranked": self.unranked}


def rank(task: Task, results: Mapping[Key, Sequence[CaseResult]]) -> dict[Key, Placing]:
    """Best first."""
    errors = {key: _errors(cases) for key, cases in results.items()}
    if not task.traded_against:
        return {
            key: Placing(cases=results[key], regret=x) for key, x in rank_by_regret(errors).items()
        }
    points = {
        key: (float(errors[key].mean()), float(np.mean([case["traded"] or 0 for case in cases])))
        for key, cases in results.items()
    }
    front, placings = pareto_set(points), {}
    for key in sorted(results, key=lambda key: (key not in front, points[key])):
        loss, leak = points[key]
        tradeoff = Tradeoff(loss, margin_over_cases(errors[key]), leak, key in front)
        placings[key] = Placing(cases=results[key], tradeoff=tradeoff)
    return placings


def _errors(cases: Sequence[CaseResult]) -> Floats:
    """Cases × samples. A case with more samples than another has them averaged in equal groups."""
    least = min(len(case["errors"]) for case in cases)
    groups = (np.array_split(case["errors"], least) for case in cases)
    if all(len(case["errors"]) == least for case in cases):
        return np.array([case["errors"] for case in cases])
    return np.array([[group.mean() for group in each] for each in groups])
