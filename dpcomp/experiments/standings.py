"""A leaderboard. That of a standard benchmark comes from the reviews stored so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from dpcomp.bench.audit.report import NO_VIOLATION_FOUND
from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Contestant
from dpcomp.experiments.models import Review
from dpcomp.experiments.reviews import wake_reviews
from dpcomp.planning.benchmarks import Benchmark
from dpcomp.planning.contestants import CaseResult
from dpcomp.planning.ranking import Placing, rank

Outcome = Sequence[CaseResult] | str
"""An entry's results, or why it is not ranked."""
_UNFINISHED = {
    Review.Stage.CONFORMANCE: "It has not been audited yet.",
    Review.Stage.AUDIT: "Its audit is not finished.",
    Review.Stage.BENCHMARK: "Its benchmark is not finished.",
}


@dataclass(frozen=True, kw_only=True)
class Standing(Placing):
    contestant: Contestant
    is_traced: bool = False
    """Whether its steps passed the tracing accountant, as well as its outputs the count."""


@dataclass(frozen=True)
class Leaderboard:
    benchmark: Benchmark
    ranked: list[Standing]
    apart: list[Standing]
    unfinished: int

    @property
    def is_pareto(self) -> bool:
        return bool(get_task(self.benchmark.task).traded_against)

    def standing_of(self, contestant: Contestant) -> Standing:
        return next(each for each in self.ranked + self.apart if each.contestant == contestant)

    def row(self, standing: Standing) -> dict[str, Any]:
        contestant = standing.contestant
        return {
            "id": contestant.pk,
            "algorithm": contestant.name,
            "version": contestant.version,
            "owner": contestant.owner and contestant.owner.username,
            **standing.figures(get_task(self.benchmark.task)),
            "public": ", ".join(contestant.about["public"]) or None,
            "guarantee": contestant.guarantee.keyword,
            "traced": standing.is_traced,
            "repeatable": contestant.about.get("seeded", True),
            "packages": ", ".join(contestant.about.get("packages", ())) or None,
        }

    def rows(self) -> list[dict[str, Any]]:
        return [self.row(standing) for standing in self.ranked + self.apart]


def leaderboard(benchmark: Benchmark, including: Contestant | None = None) -> Leaderboard:
    """`including` may be a draft, for its owner to see where it would stand."""
    shown = Q(public=True, withdrawn=False) | Q(pk=including.pk if including else None)
    contestants = Contestant.objects.filter(shown, task=benchmark.task).order_by("pk")
    outcomes: dict[Contestant, Outcome] = {}
    for each in contestants.select_related("review", "owner").defer(
        "review__journal", "review__audit"
    ):
        if benchmark.is_for(each.kinds):
            name = benchmark.trials_of or benchmark.name
            outcomes[each] = _unranked(each, benchmark) or each.review.results[name]
    if any(each.review.status == Review.Status.QUEUED for each in outcomes):
        wake_reviews(task=benchmark.task)
    return board_of(benchmark, outcomes, sum(each.review.is_live for each in outcomes))


def board_of(
    benchmark: Benchmark, outcomes: Mapping[Contestant, Outcome], unfinished: int
) -> Leaderboard:
    results = {each: x for each, x in outcomes.items() if not isinstance(x, str)}
    passed = Review.objects.filter(
        contestant__task=benchmark.task, audit__tracing__verdict=NO_VIOLATION_FOUND
    )
    traced = set(passed.values_list("pk", flat=True))
    ranked = [
        Standing(**vars(placing), contestant=each, is_traced=each.pk in traced)
        for each, placing in rank(get_task(benchmark.task), results).items()
    ]
    apart = [
        Standing(contestant=each, unranked=x) for each, x in outcomes.items() if isinstance(x, str)
    ]
    return Leaderboard(benchmark, ranked, apart, unfinished)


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
