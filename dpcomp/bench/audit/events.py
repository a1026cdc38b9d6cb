"""Choosing the event that best tells two inputs apart. Nothing here is evidence yet."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dpcomp.algorithms.blas import one_thread
from dpcomp.bench.audit.classifiers import LEARNERS, Scorer
from dpcomp.bench.audit.pairs import DECIMALS, Statistics
from dpcomp.privacy.noise import Flags, Floats

# Standard errors by which an event's frequencies are doubted, about as the final bound does.
_DOUBT = 2.8
_LEAST_RUNS_TO_LEARN, _TRAINING_SHARE, _MOST_TRAINING_RUNS = 200, 0.4, 2000
_MOST_THRESHOLDS = 600
_LARGEST_EXPONENT = 50


@dataclass(frozen=True)
class Event:
    statistic: str
    threshold: float
    is_above: bool
    likelier_on: int
    """Which input, 0 or 1."""
    promise: float
    """Roughly the loss that the runs from which it was chosen would prove."""
    scorer: Scorer | None = None

    @property
    def words(self) -> str:
        threshold = f"{self.threshold + 0:,.{DECIMALS}f}".rstrip("0").rstrip(".")
        return f"{self.statistic} is at {'least' if self.is_above else 'most'} {threshold}"

    def values(self, statistics: Statistics) -> Floats:
        if self.scorer:
            return self.scorer(_table(statistics)).round(DECIMALS)
        return statistics[self.statistic]

    def holds(self, values: Floats) -> Flags:
        return values >= self.threshold if self.is_above else values <= self.threshold


def best_event(sides: Sequence[Statistics], allowed: float) -> tuple[Event, float]:
    """The most promising event, and how suspicious the pair is, for comparing it with others."""
    first, second = map(_table, sides)
    event, excess = _best_threshold(list(sides[0]), first, second, allowed)
    if (runs := first.shape[1]) >= _LEAST_RUNS_TO_LEARN:
        used = min(int(_TRAINING_SHARE * runs), _MOST_TRAINING_RUNS)
        training = np.hstack([first[:, :used], second[:, :used]])
        with one_thread("numpy"):
            is_second = np.arange(2 * used) >= used
            scorers = {name: learn(training, is_second) for name, learn in LEARNERS.items()}
        # On its own training runs a classifier would always look better than it is.
        scores = [
            np.round([scorer(side[:, used:]) for scorer in scorers.values()], DECIMALS)
            for side in (first, second)
        ]
        learned, learned_excess = _best_threshold(list(scorers), scores[0], scores[1], allowed)
        excess = max(excess, learned_excess)
        if learned.promise > event.promise:
            event = replace(learned, scorer=scorers[learned.statistic])
    # The excess notices a rare leak early. The promise orders pairs that show no excess.
    return event, max(excess, 0) + event.promise / allowed


def _table(statistics: Statistics) -> Floats:
    return np.array(list(statistics.values()))


def _best_threshold(
    names: list[str], first: Floats, second: Floats, allowed: float
) -> tuple[Event, float]:
    """The best event on one statistic, and any event's largest excess, in standard errors."""
    runs = first.shape[1]
    pooled = np.hstack([first, second])
    order = pooled.argsort(axis=1)
    values = np.take_along_axis(pooled, order, axis=1)
    is_cut = np.ones(values.shape, bool)
    is_cut[:, :-1] = values[:, :-1] < values[:, 1:]
    # A cut between two plain values is tried only now and then, but one beside a tie always.
    is_plain = is_cut[:, :-2] & is_cut[:, 2:]
    is_cut[:, 1:-1] &= ~is_plain | (np.arange(2 * runs - 2) % (1 + runs // _MOST_THRESHOLDS) == 0)
    rows, places = np.nonzero(is_cut)
    first_below = (order < runs).cumsum(axis=1)[rows, places]
    below = np.stack([first_below, places + 1 - first_below])
    # Direction × the input on which the event is likelier × cuts.
    more = np.stack([below, runs - below])
    fewer = more[:, ::-1]
    log_lower, log_upper = _log_limits(runs)
    promises = log_lower[more] - log_upper[fewer]
    is_above, likelier_on, cut = np.unravel_index(promises.argmax(), promises.shape)
    threshold = values[rows[cut], min(places[cut] + is_above, 2 * runs - 1)]
    event = Event(
        names[rows[cut]], float(threshold), bool(is_above), int(likelier_on), float(promises.max())
    )
    ratio, hits = math.exp(min(allowed, _LARGEST_EXPONENT)), np.arange(2 * runs + 1)
    variances = ratio * hits * (1 - 2 * ratio * hits / (runs * (1 + ratio) ** 2))
    errors = np.sqrt(variances + 1)
    return event, float(((more - ratio * fewer) / errors[more + fewer]).max())


@functools.lru_cache(maxsize=8)
def _log_limits(runs: int) -> tuple[Floats, Floats]:
    """Wilson's limits for every number of hits, up to a common factor."""
    hits = np.arange(runs + 1)
    centre = hits + _DOUBT**2 / 2
    margin = _DOUBT * np.sqrt(hits * (runs - hits) / runs + _DOUBT**2 / 4)
    return np.log(np.maximum(centre - margin, 1e-9)), np.log(centre + margin)
