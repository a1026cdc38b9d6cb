"""The audit as a whole: small inputs first, then the benchmark's own."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.bench.audit.claims import Claim
from dpcomp.bench.audit.pairs import Pair
from dpcomp.bench.audit.report import (
    SUSPECT,
    VIOLATION,
    Evidence,
    Report,
    StageSummary,
    Tails,
    Tracing,
    verdict_of,
)
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.search import Schedule, confirm, shortlist
from dpcomp.bench.audit.tails import Probe, check_tails
from dpcomp.bench.audit.tracing import trace
from dpcomp.bench.setting import TrialError
from dpcomp.bench.steps import Steps
from dpcomp.bench.task import Problem
from dpcomp.errors import InputError
from dpcomp.privacy.targets import USUAL_DELTA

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
    traced_pairs: Callable[[float], Iterable[Pair]] | None = None
    """Given the effort. Tracing needs one run on each, so there can be far more than above."""
    probe: Callable[[], Probe | None] = lambda: None


AuditStages = Callable[[Claim, float, Sequence[TitledProblem], np.random.Generator], list[Stage]]
"""From the claim, epsilon and the benchmark's cases to `SMALL`, then `BENCHMARK`."""


def audit(
    make_stages: AuditStages,
    algorithm: Algorithm,
    epsilon: float = 1.0,
    cases: Sequence[TitledProblem] = (),
    *,
    delta: float | None = None,
    seed: int = 0,
    effort: float = 1.0,
    on_progress: Callable[[float], None] = lambda share: None,
    steps: Steps | None = None,
) -> Report:
    """Look for proof that an algorithm loses more privacy than it claims.

    `cases` are a benchmark's titles, problems and epsilons. `effort` scales the numbers of runs.
    An algorithm that keeps its claim is accused in at most 1% of audits, and one that gives no
    usable output raises TrialError. Without a `delta`, one that needs it gets the usual one.
    """
    for name, value in (("epsilon", epsilon), ("effort", effort)):
        if not 0 < value < math.inf:
            raise InputError(f"The {name} must be positive and finite, not {value}.", name)
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.", "seed")
    epsilon = float(epsilon)
    claim = Claim(algorithm, delta or USUAL_DELTA * algorithm.guarantee.is_relaxed)
    for_inputs, for_runs, for_probes, for_noise = np.random.SeedSequence(seed).spawn(4)

    def stages_from(seeds: np.random.SeedSequence) -> list[Stage]:
        made = make_stages(claim, epsilon, cases, np.random.default_rng(seeds))
        return [stage for stage in made if cases or stage.name == SMALL]

    others = _OtherTests(stages_from, for_probes, for_noise, effort, on_progress, steps or Steps())
    tracing = others.tracing() if algorithm.is_traced else None
    is_caught = bool(tracing and tracing.fault)
    stages, runner = stages_from(for_inputs), Runner(for_runs, on_progress, steps)
    risk = (1 - CONFIDENCE) / sum(stage.schedule.tries for stage in stages)
    summaries, tries = [], []
    # Once it is caught, a long search could add nothing.
    for stage in stages[: 1 if is_caught else None]:
        schedule, runs_before = stage.schedule.at(effort), runner.runs
        if is_caught:
            schedule = replace(schedule, rounds=stage.schedule.at(effort / 4).rounds)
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
    evidence = _strongest(tries, epsilon)
    verdict = VIOLATION if is_caught else verdict_of(evidence)
    tails = None if verdict == VIOLATION or claim.delta else others.tails()
    on_progress(1.0)
    return Report(
        verdict=SUSPECT if tails and tails.verdict == SUSPECT else verdict,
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
        guarantee=algorithm.guarantee.keyword,
        delta=claim.delta,
        tracing=tracing,
        tails=tails,
    )


@dataclass(frozen=True)
class _OtherTests:
    """They have inputs and noise of their own, so that they change no figure of the search."""

    stages_from: Callable[[np.random.SeedSequence], list[Stage]]
    for_inputs: np.random.SeedSequence
    for_runs: np.random.SeedSequence
    effort: float
    on_progress: Callable[[float], None]
    steps: Steps

    def tracing(self) -> Tracing:
        runner = Runner(self.for_runs, lambda share: self.on_progress(0.0))
        pairs = (
            pair
            for stage in self.stages_from(self.for_inputs)
            for pair in (
                stage.traced_pairs(self.effort)
                if stage.traced_pairs
                else stage.make_pairs(runner, 0, 0)
            )
        )
        seed = int(self.for_runs.generate_state(1)[0])
        traced = self.steps.once(
            "tracing", lambda: asdict(trace(pairs, seed, runner.report_progress))
        )
        return Tracing(**traced)

    def tails(self) -> Tails | None:
        if not (probe := self.stages_from(self.for_inputs)[0].probe()):
            return None
        seeds = np.random.SeedSequence(self.for_runs.generate_state(4))
        runner = Runner(seeds, lambda share: self.on_progress(1.0))
        return Tails(
            **self.steps.once("tails", lambda: asdict(check_tails(probe, runner, self.effort)))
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
