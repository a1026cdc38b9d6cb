"""The audit as a whole: small inputs first, then the benchmark's own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.audit.pairs import Pair
from dpcomp.bench.audit.report import Evidence, Report, StageSummary, verdict_of
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.search import Schedule, confirm, shortlist
from dpcomp.bench.setting import TrialError
from dpcomp.bench.steps import Steps
from dpcomp.bench.task import Problem
from dpcomp.errors import InputError

CONFIDENCE = 0.99
SMALL, BENCHMARK = "small inputs", "benchmark"
TitledProblem = tuple[str, Problem, float]
"""A benchmark case's title, problem and epsilon."""

_PILOT_SHARE = 0.1


@dataclass(frozen=True)
class Stage:
    name: str
    schedule: Schedule
    make_pairs: Callable[[Runner, int, float], list[Pair]]
    """Given the runs that a pilot may make on each input, and the pilots' share of the audit."""


AuditStages = Callable[[Any, float, Sequence[TitledProblem], np.random.Generator], list[Stage]]
"""From the algorithm, epsilon and the benchmark's cases to `SMALL`, then `BENCHMARK`."""


def audit(
    make_stages: AuditStages,
    algorithm: Algorithm,
    epsilon: float = 1.0,
    cases: Sequence[TitledProblem] = (),
    *,
    seed: int = 0,
    effort: float = 1.0,
    on_progress: Callable[[float], None] = lambda share: None,
    steps: Steps | None = None,
) -> Report:
    """Look for proof that an algorithm loses more privacy than it claims.

    `cases` are a benchmark's titles, problems and epsilons. `effort` scales the numbers of runs.
    An algorithm that keeps its claim is accused in at most 1% of audits, and one that gives no
    usable output raises TrialError.
    """
    for name, value in (("epsilon", epsilon), ("effort", effort)):
        if not 0 < value < math.inf:
            raise InputError(f"The {name} must be positive and finite, not {value}.", name)
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.", "seed")
    epsilon = float(epsilon)
    for_inputs, for_runs = np.random.SeedSequence(seed).spawn(2)
    stages = make_stages(algorithm, epsilon, cases, np.random.default_rng(for_inputs))
    stages = [stage for stage in stages if cases or stage.name == SMALL]
    runner = Runner(for_runs, on_progress, steps)
    risk = (1 - CONFIDENCE) / sum(stage.schedule.tries for stage in stages)
    summaries, tries = [], []
    for stage in stages:
        schedule, runs_before = stage.schedule.at(effort), runner.runs
        pairs = stage.make_pairs(runner, schedule.pilot_runs, _PILOT_SHARE / len(stages))
        if not pairs:
            continue
        share = (1 - _PILOT_SHARE) / len(stages) / schedule.steps
        events = shortlist(pairs, schedule, runner, share, epsilon if stage.name == SMALL else None)
        runs = schedule.confirming_runs
        found = [
            confirm(stage.name, pair, event, runs, risk, runner, share / len(events))
            for pair, event in events.items()
        ]
        summaries.append(_summary(pairs, found, runner.runs - runs_before, epsilon))
        tries += found
    if not tries:
        raise TrialError("it declines every input of the audit")
    on_progress(1.0)
    evidence = _strongest(tries, epsilon)
    return Report(
        verdict=verdict_of(evidence),
        epsilon_lower_bound=evidence.epsilon_lower_bound,
        confidence=CONFIDENCE,
        epsilon=evidence.epsilon,
        epsilon_allowed=evidence.epsilon_allowed,
        epsilon_requested=epsilon,
        largest_detectable=evidence.largest_detectable,
        smallest_detectable=evidence.smallest_detectable,
        neighbours=algorithm.neighbours.words,
        runs=runner.runs,
        seed=int(seed),
        effort=float(effort),
        stages=summaries,
        evidence=evidence,
    )


def _strongest(tries: list[Evidence], epsilon: float) -> Evidence:
    """A violation if there is one, and at the epsilon asked for if possible."""
    return max(
        tries,
        key=lambda each: (
            each.is_violation,
            each.epsilon == epsilon,
            each.epsilon_lower_bound / each.epsilon_allowed,
        ),
    )


def _summary(pairs: list[Pair], tries: list[Evidence], runs: int, epsilon: float) -> StageSummary:
    strongest = _strongest(tries, epsilon)
    return StageSummary(
        stage=strongest.stage,
        cases=len({pair.case for pair in pairs}),
        pairs=len(pairs),
        tries=len(tries),
        runs=runs,
        verdict=verdict_of(strongest),
        case=strongest.case,
        epsilon=strongest.epsilon,
        epsilon_allowed=strongest.epsilon_allowed,
        epsilon_lower_bound=strongest.epsilon_lower_bound,
    )
