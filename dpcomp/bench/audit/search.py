"""Narrowing many pairs down to a few, and testing those on runs that played no part in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from dpcomp.bench.audit.binomial import least_caught_loss, proven_loss
from dpcomp.bench.audit.events import Event, best_event
from dpcomp.bench.audit.pairs import Pair, Statistics, joined
from dpcomp.bench.audit.report import Evidence
from dpcomp.bench.audit.runner import Runner
from dpcomp.privacy.noise import Floats

_LEAST_RUNS, _LEAST_CONFIRMING_RUNS = 12, 150
_BINS, _TAIL = 40, 0.005


@dataclass(frozen=True)
class Schedule:
    """Runs are counted for each input."""

    pilot_runs: int
    rounds: tuple[tuple[int, int], ...]
    """The runs that each round adds, and the pairs that it keeps."""
    confirming_runs: int

    def at(self, effort: float) -> Self:
        def scaled(runs: int, least: int = _LEAST_RUNS) -> int:
            return max(least, round(runs * effort))

        return replace(
            self,
            pilot_runs=scaled(self.pilot_runs),
            rounds=tuple((scaled(runs), kept) for runs, kept in self.rounds),
            confirming_runs=scaled(self.confirming_runs, _LEAST_CONFIRMING_RUNS),
        )

    @property
    def tries(self) -> int:
        return self.rounds[-1][1]

    @property
    def steps(self) -> int:
        return len(self.rounds) + 1


def shortlist(
    pairs: Sequence[Pair], schedule: Schedule, runner: Runner, share: float, epsilon: float | None
) -> dict[Pair, Event]:
    """The most suspicious pairs. One is at `epsilon`, if that is given and any pair is."""
    seen: dict[Pair, list[Statistics]] = {}
    events: dict[Pair, Event] = {}
    for runs, kept in schedule.rounds:
        suspicion = {}
        for pair, sides in zip(pairs, runner.measure(pairs, runs, share), strict=True):
            if pair in seen:
                sides = [joined(list(parts)) for parts in zip(seen[pair], sides, strict=True)]
            seen[pair] = sides
            events[pair], suspicion[pair] = best_event(sides, pair.group_allowed)
            runner.report_progress()
        ranked = sorted(pairs, key=suspicion.__getitem__, reverse=True)
        reserved = [pair for pair in ranked if pair.epsilon == epsilon][: math.ceil(kept / 2)]
        pairs = list(dict.fromkeys(reserved + ranked))[:kept]
        seen = {pair: seen[pair] for pair in pairs}
    return {pair: events[pair] for pair in pairs}


def confirm(
    stage: str, pair: Pair, event: Event, runs: int, risk: float, runner: Runner, share: float
) -> Evidence:
    """One try. The pair, the event and its direction are all fixed before these runs are made."""
    (sides,) = runner.measure([pair], runs, share)
    values = [event.values(side) for side in sides]
    hits = [int(event.holds(each).sum()) for each in values]
    loss = proven_loss(hits[event.likelier_on], hits[1 - event.likelier_on], runs, risk)
    least = least_caught_loss(pair.group_allowed, runs, risk)
    return Evidence(
        stage=stage,
        case=pair.case,
        epsilon=pair.epsilon,
        epsilon_allowed=pair.allowed,
        epsilon_lower_bound=loss / pair.records_changed,
        largest_detectable=proven_loss(runs, 0, runs, risk) / pair.records_changed,
        smallest_detectable=least and least / pair.records_changed,
        records_changed=pair.records_changed,
        event=event.words,
        hits=hits,
        runs=[runs, runs],
        plot=_plot(event, values),
        **pair.describe(),
    )


def _plot(event: Event, values: list[Floats]) -> dict[str, Any]:
    """Histograms whose outer bins also hold the tails, and none of whose bins the event splits."""
    low, high = np.quantile(np.concatenate(values), [_TAIL, 1 - _TAIL])
    low, high = min(low, event.threshold), max(high, event.threshold)
    width = max((high - low) / _BINS or 1.0, 1e-9 * max(abs(low), abs(high)))
    # Bins are counted from the threshold, which itself falls on the event's side.
    sign = 1 if event.is_above else -1

    def bin_of(value: Floats) -> Any:
        away = np.floor(sign * (value.clip(low - width / 2, high + width / 2) - start) / width)
        return (away if event.is_above else -1 - away).astype(int)

    start = event.threshold
    first, last = bin_of(np.array([-np.inf, np.inf]))
    return {
        "statistic": event.statistic,
        "edges": (start + width * np.arange(first, last + 2)).tolist(),
        "counts": [
            np.bincount(bin_of(each) - first, minlength=last - first + 1).tolist()
            for each in values
        ],
        "threshold": event.threshold,
        "side": "above" if event.is_above else "below",
    }
