"""Narrowing many pairs down to a few, and testing those on runs that played no part in it."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from dpcomp.bench.audit.binomial import least_caught_loss, proven_chances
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
    for runs, kept in schedule.rounds:
        step = functools.partial(_round, pairs, seen, runs, kept, runner, share, epsilon)
        seen = {pairs[position]: sides for position, sides in runner.once(share, step)}
        pairs = list(seen)
    return {pair: best_event(sides, pair.group_allowed)[0] for pair, sides in seen.items()}


def _round(
    pairs: Sequence[Pair],
    seen: Mapping[Pair, list[Statistics]],
    runs: int,
    kept: int,
    runner: Runner,
    share: float,
    epsilon: float | None,
) -> list[tuple[int, list[Statistics]]]:
    """The positions of the pairs that stay, with all their statistics so far."""
    measured, suspicion = runner.measure(pairs, runs, share), []
    for position, pair in enumerate(pairs):
        if pair in seen:
            both = zip(seen[pair], measured[position], strict=True)
            measured[position] = [joined(list(parts)) for parts in both]
        suspicion.append(best_event(measured[position], pair.group_allowed)[1])
        runner.report_progress()
    ranked = sorted(range(len(pairs)), key=suspicion.__getitem__, reverse=True)
    reserved = [each for each in ranked if pairs[each].epsilon == epsilon][: math.ceil(kept / 2)]
    return [(each, measured[each]) for each in list(dict.fromkeys(reserved + ranked))[:kept]]


def confirm(
    stage: str, pair: Pair, event: Event, runs: int, risk: float, runner: Runner, share: float
) -> Evidence:
    """One try. The pair, the event and its direction are all fixed before these runs are made."""
    values = runner.once(share, lambda: [*map(event.values, *runner.measure([pair], runs, share))])
    hits = [int(event.holds(each).sum()) for each in values]
    least = None if pair.claim.delta else least_caught_loss(pair.group_allowed, runs, risk)

    def proven(more: int, fewer: int) -> float:
        chances = proven_chances(more, fewer, runs, risk)
        return pair.claim.proven_loss(pair.epsilon, pair.records_changed, *chances)

    return Evidence(
        stage=stage,
        case=pair.case,
        epsilon=pair.epsilon,
        epsilon_allowed=pair.claim.allowed(pair.epsilon),
        epsilon_lower_bound=proven(hits[event.likelier_on], hits[1 - event.likelier_on]),
        largest_detectable=proven(runs, 0),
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
