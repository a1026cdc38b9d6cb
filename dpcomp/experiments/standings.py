"""A standard benchmark's leaderboard, from the reviews stored so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Q

from dpcomp.bench.audit.report import NO_VIOLATION_FOUND
from dpcomp.bench.regret import Regret, rank_by_regret
from dpcomp.bench.statistics import margin_over_cases, pareto_set
from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Contestant
from dpcomp.experiments.models import Review
from dpcomp.experiments.reviews import wake_reviews
from dpcomp.planning.benchmarks import Benchmark
from dpcomp.planning.contestants import CaseResult
from dpcomp.privacy.noise import Floats

_UNFINISHED = {
    Review.Stage.CONFORMANCE: "It has not been audited yet.",
    Review.Stage.AUDIT: "Its audit is not finished.",
    Review.Stage.BENCHMARK: "Its benchmark is not finished.",
}


@dataclass(frozen=True)
class Tradeoff:
    """Means over the cases, of the ranking score and of what it is traded against."""

    loss: float
    loss_margin: float
    leak: float
    is_on_front: bool


@dataclass(frozen=True)
class Standing:
    """It has a `regret`, a `tradeoff`, or the reason why it is `unranked`."""

    contestant: Contestant
    cases: Sequence[CaseResult] = ()
    regret: Regret | None = None
    tradeoff: Tradeoff | None = None
    unranked: str | None = None
    is_traced: bool = False
    """Whether its steps passed the tracing accountant, as well as its outputs the count."""

    @property
    def seconds(self) -> float | None:
        return float(np.mean([case["seconds"] for case in self.cases])) if self.cases else None

    @property
    def competitive_cases(self) -> int | None:
        return sum(self.regret.competitive) if self.regret else None


@dataclass(frozen=True)
class Leaderboard:
    benchmark: Benchmark
    ranked: list[Standing]
    apart: list[Standing]

    @property
    def is_pareto(self) -> bool:
        return bool(get_task(self.benchmark.task).traded_against)

    @property
    def unfinished(self) -> int:
        return sum(each.contestant.review.is_live for each in self.apart)

    def standing_of(self, contestant: Contestant) -> Standing:
        return next(each for each in self.ranked + self.apart if each.contestant == contestant)

    def row(self, standing: Standing) -> dict[str, Any]:
        contestant = standing.contestant
        return {
            "id": contestant.pk,
            "algorithm": contestant.name,
            "version": contestant.version,
            "owner": contestant.owner and contestant.owner.username,
            **(_tradeoff_figures(standing) if self.is_pareto else _regret_figures(standing)),
            "seconds_per_trial": standing.seconds,
            "public": ", ".join(contestant.about["public"]) or None,
            "unranked": standing.unranked,
            "guarantee": contestant.guarantee.keyword,
            "traced": standing.is_traced,
        }

    def rows(self) -> list[dict[str, Any]]:
        return [self.row(standing) for standing in self.ranked + self.apart]


def _regret_figures(standing: Standing) -> dict[str, Any]:
    regret = standing.regret
    return {
        "rank": regret and regret.rank,
        "tied": regret and regret.is_tied,
        "regret": regret and regret.regret,
        "regret_low": regret and regret.low,
        "regret_high": regret and regret.high,
        "competitive_cases": standing.competitive_cases,
        "standing": regret and regret.standing,
    }


def _tradeoff_figures(standing: Standing) -> dict[str, Any]:
    tradeoff, task = standing.tradeoff, get_task(standing.contestant.task)
    return {
        "pareto": tradeoff and tradeoff.is_on_front,
        f"{task.ranked_by}_mean": tradeoff and tradeoff.loss,
        f"{task.ranked_by}_margin": tradeoff and tradeoff.loss_margin,
        str(task.traded_against): tradeoff and tradeoff.leak,
    }


def leaderboard(benchmark: Benchmark, including: Contestant | None = None) -> Leaderboard:
    """`including` may be a draft, for its owner to see where it would stand."""
    shown = Q(public=True, withdrawn=False) | Q(pk=including.pk if including else None)
    contestants = Contestant.objects.filter(shown, task=benchmark.task).order_by("pk")
    results: dict[Contestant, list[CaseResult]] = {}
    apart = []
    traced = set(
        contestants.filter(review__audit__tracing__verdict=NO_VIOLATION_FOUND).values_list(
            "pk", flat=True
        )
    )
    for each in contestants.select_related("review", "owner").defer(
        "review__journal", "review__audit"
    ):
        if not benchmark.is_for(each.kinds):
            continue
        if reason := _unranked(each, benchmark):
            apart.append(Standing(each, unranked=reason))
        else:
            results[each] = each.review.results[benchmark.trials_of or benchmark.name]
    if any(each.contestant.review.status == Review.Status.QUEUED for each in apart):
        wake_reviews(task=benchmark.task)
    rank = _by_tradeoff if get_task(benchmark.task).traded_against else _by_regret
    ranked = [replace(each, is_traced=each.contestant.pk in traced) for each in rank(results)]
    return Leaderboard(benchmark, ranked, apart)


def _unranked(contestant: Contestant, benchmark: Benchmark) -> str | None:
    review, guarantee = contestant.review, contestant.guarantee
    if review.is_live:
        return _UNFINISHED[Review.Stage(review.stage)]
    if review.status != Review.Status.RANKED:
        return review.reason
    if guarantee.is_relaxed and not benchmark.target.admits(guarantee):
        return f"It gives {guarantee.value}, so it is ranked on the leaderboard with δ."
    stored = review.results.get(benchmark.trials_of or benchmark.name, ())
    is_whole = len(stored) == len(benchmark.cases)
    return None if is_whole else "It lacks results for some of this benchmark's cases."


def _errors(results: dict[Contestant, list[CaseResult]]) -> dict[Contestant, Floats]:
    """Cases × samples."""
    return {each: np.array([case["errors"] for case in cases]) for each, cases in results.items()}


def _by_regret(results: dict[Contestant, list[CaseResult]]) -> list[Standing]:
    errors = _errors(results)
    return [
        Standing(each, results[each], regret) for each, regret in rank_by_regret(errors).items()
    ]


def _by_tradeoff(results: dict[Contestant, list[CaseResult]]) -> list[Standing]:
    losses = _errors(results)
    points = {
        str(each.pk): (
            float(losses[each].mean()),
            float(np.mean([case["traded"] or 0 for case in cases])),
        )
        for each, cases in results.items()
    }
    front, standings = pareto_set(points), []
    for each in sorted(results, key=lambda c: (str(c.pk) not in front, points[str(c.pk)])):
        loss, leak = points[str(each.pk)]
        tradeoff = Tradeoff(loss, margin_over_cases(losses[each]), leak, str(each.pk) in front)
        standings.append(Standing(each, results[each], tradeoff=tradeoff))
    return standings
