"""An audit for any task whose problems have `outputs` and `neighbours`."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dpcomp.bench.audit.claims import Claim
from dpcomp.bench.audit.pairs import Input, Pair, Statistics, other_epsilons
from dpcomp.bench.audit.runner import Runner
from dpcomp.bench.audit.search import Schedule
from dpcomp.bench.audit.stages import BENCHMARK, SMALL, AuditStages, Stage, TitledProblem
from dpcomp.bench.task import Problem
from dpcomp.privacy.noise import Floats

_SMALL = Schedule(0, ((56, 8), (160, 3), (400, 1)), 2500)
_LARGE = Schedule(0, ((20, 4), (40, 2), (60, 1)), 300)
_MOST_NUMBERS, _SLOWEST_SEARCHED = 32, 0.05


def audit_by_neighbours(small: Mapping[str, Problem]) -> AuditStages:
    """It compares each of these problems, and each benchmark case, with its neighbours."""

    def stages(
        claim: Claim, epsilon: float, cases: Sequence[TitledProblem], rng: object
    ) -> list[Stage]:
        levels = (epsilon, *other_epsilons(epsilon))
        made_up = [(title, problem, level) for title, problem in small.items() for level in levels]
        # Tracing needs one run on each input, where the search needs hundreds.
        slowest = _SLOWEST_SEARCHED if claim.algorithm.is_traced else math.inf
        quick = [case for case in cases if case[1].seconds_per_trial(claim.algorithm) <= slowest]
        return [
            Stage(SMALL, _SMALL, functools.partial(_pairs, claim, made_up)),
            Stage(
                BENCHMARK,
                _LARGE,
                functools.partial(_pairs, claim, quick),
                lambda _: _neighbouring(claim, cases),
            ),
        ]

    return stages


def _pairs(
    claim: Claim, cases: Sequence[TitledProblem], runner: Runner, runs: int, share: float
) -> list[Pair]:
    runner.begin_step(share, 0)
    return _neighbouring(claim, cases)


def _neighbouring(claim: Claim, cases: Sequence[TitledProblem]) -> list[Pair]:
    def input_of(title: str, problem: Problem, epsilon: float) -> Input:
        outputs = functools.partial(problem.outputs, claim.algorithm, claim.allowance(epsilon))
        return Input(lambda noise: np.array(outputs(noise)), title)

    return [
        Pair(
            case=title,
            claim=claim,
            epsilon=epsilon,
            records_changed=1,
            inputs=(first, input_of(title, other, epsilon)),
            statistics=_statistics,
            describe=functools.partial(_describe, title, change),
        )
        for title, problem, epsilon in cases
        if not problem.declined_by(claim.algorithm)
        for first in [input_of(title, problem, epsilon)]
        for change, other in problem.neighbours().items()
    ]


def _statistics(outputs: Floats) -> Statistics:
    numbers = outputs.reshape(len(outputs), -1).T
    if len(numbers) == 1:
        return {"the output": numbers[0]}
    single = {f"number {n} of the output": x for n, x in enumerate(numbers[:_MOST_NUMBERS], 1)}
    return single | {"the sum of the output": numbers.sum(axis=0)}


def _describe(title: str, change: str) -> dict[str, Any]:
    inputs = [{"description": x, "values": None} for x in (title, f"the same, with {change}")]
    return {"inputs": inputs, "change": change, "changed_cells": []}
