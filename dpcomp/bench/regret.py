"""Ranking by regret: the geometric mean, over cases, of an error divided by the lowest one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dpcomp.bench.standing import BEST, FIRST_LOOK, WITHIN, risk, standing_of
from dpcomp.bench.statistics import (
    SIGNIFICANCE,
    Key,
    competitive_set,
    margin_over_cases,
    t_quantile,
)
from dpcomp.privacy.noise import Floats

# No error at all would make every other entry's regret infinite.
_LEAST_ERROR = 1e-9


@dataclass(frozen=True)
class Regret:
    rank: int
    is_tied: bool
    regret: float
    low: float
    high: float
    """With `low`, the 95% interval."""
    ratios: list[float]
    competitive: list[bool]
    """Like `ratios`, for each case."""
    standing: str


def rank_by_regret(errors: Mapping[Key, Floats]) -> dict[Key, Regret]:
    """Best first. Each entry's errors are cases × samples, and all entries met the same samples.

    Two entries have different ranks only if a paired test separates them.
    """
    if not errors:
        return {}
    keys = list(errors)
    table = np.stack(list(errors.values()))
    table = table + (_LEAST_ERROR - table.mean(axis=2, keepdims=True)).clip(min=0)
    means = table.mean(axis=2)
    winners, cases = means.argmin(axis=0), np.arange(means.shape[1])
    ratios = means / means[winners, cases]
    log_regrets = np.log(ratios).mean(axis=1)
    # To first order, the logarithm of a mean varies as the errors do relative to that mean.
    relative = table / means[:, :, np.newaxis]
    competitive = [_competitive(table[:, case], winners[case]) for case in cases]

    order = np.argsort(log_regrets, kind="stable").tolist()
    level = SIGNIFICANCE / max(1, len(keys) - 1)
    ranks = _ranks(log_regrets[order], relative[order], level)

    standings = {}
    for entry, rank in zip(order, ranks, strict=True):
        regret = math.exp(log_regrets[entry])
        spread = math.exp(margin_over_cases(relative[entry] - relative[winners, cases]))
        behind = log_regrets[entry] - log_regrets[order[0]]
        margin = margin_over_cases(
            relative[entry] - relative[order[0]], 2 * risk(len(keys) - 1, FIRST_LOOK)
        )
        standings[keys[entry]] = Regret(
            rank,
            ranks.count(rank) > 1,
            regret,
            max(1.0, regret / spread),
            regret * spread,
            ratios[entry].tolist(),
            [entry in each for each in competitive],
            BEST if entry == order[0] else standing_of(behind, margin, math.log1p(WITHIN)),
        )
    return standings


def _ranks(log_regrets: Floats, relative: Floats, level: float) -> list[int]:
    """A new rank begins where all the entries above are separated from all those below."""
    cases, samples = relative.shape[1:]
    errors = np.sqrt(relative.var(axis=2, ddof=1).sum(axis=1) / samples) / cases
    # No pair's margin is wider, so entries further apart need no test.
    widest = 2 * errors.max() * t_quantile(samples - 1, level / 2)
    ranks: list[int] = []
    last_level = -1
    for entry, own in enumerate(log_regrets):
        ranks.append(ranks[-1] if entry <= last_level else entry + 1)
        furthest = int(log_regrets.searchsorted(own + widest, side="right")) - 1
        for other in range(furthest, max(entry, last_level), -1):
            margin = margin_over_cases(relative[other] - relative[entry], level)
            if log_regrets[other] - own <= margin:
                last_level = other
                break
    return ranks


def _competitive(errors: Floats, best: int) -> set[int]:
    entries = {entry: dict(enumerate(units)) for entry, units in enumerate(errors.tolist())}
    return competitive_set(entries, best, paired=True)
