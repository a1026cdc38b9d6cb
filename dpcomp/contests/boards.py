"""The leaderboard of a benchmark, be it a standard one or a user's."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import Http404
from django.shortcuts import get_object_or_404

from dpcomp.catalog.models import Contestant, Viewer
from dpcomp.contests.models import CustomBenchmark, Scoring
from dpcomp.experiments.models import Review
from dpcomp.experiments.reviews import wake_reviews
from dpcomp.experiments.standings import Leaderboard, Outcome, board_of, leaderboard
from dpcomp.planning.benchmarks import Benchmark, all_benchmarks

_UNFINISHED = "Its trials are not finished."


def visible_benchmark(name: str, viewer: Viewer) -> CustomBenchmark:
    if "\0" in name:
        raise Http404
    return get_object_or_404(CustomBenchmark.objects.visible_to(viewer), name=name)


def named_board(name: str, viewer: Viewer) -> tuple[Leaderboard, CustomBenchmark | None]:
    """Raises a 404, unless the viewer may see it."""
    if standard := all_benchmarks().get(name):
        return leaderboard(standard), None
    custom = visible_benchmark(name, viewer)
    # Whoever was ranked since the last look joins in, as background work.
    contestants = ask_for_scorings(custom, None)
    wake_reviews(task=custom.task)
    return scored_board(custom, contestants), custom


def ask_for_scorings(custom: CustomBenchmark, owner: User | None) -> list[Contestant]:
    """Of the built-ins and the ranked submissions that fit the benchmark. Returns those."""
    benchmark = custom.runnable()
    built_in = Q(owner=None) & ~Q(review__status=Review.Status.REJECTED)
    ranked = Q(public=True, withdrawn=False, review__status=Review.Status.RANKED)
    of_task = Contestant.objects.filter(built_in | ranked, task=custom.task).order_by("pk")
    fitting = [
        each
        for each in of_task.select_related("review", "owner").defer("review__journal")
        if not objection(benchmark, each)
    ]
    add_scorings(custom, fitting, owner)
    return fitting


def objection(benchmark: Benchmark, contestant: Contestant) -> str | None:
    return benchmark.objection(contestant.kinds, contestant.guarantee)


def add_scorings(
    custom: CustomBenchmark,
    contestants: Iterable[Contestant],
    owner: User | None,
    *,
    hidden: bool = False,
) -> None:
    known = set(custom.scorings.filter(is_hidden=hidden).values_list("contestant", flat=True))
    new = [
        Scoring(benchmark=custom, contestant=each, is_hidden=hidden, owner=owner)
        for each in contestants
        if each.pk not in known
    ]
    Scoring.objects.bulk_create(new, ignore_conflicts=True)


def scored_board(
    custom: CustomBenchmark, contestants: Iterable[Contestant], *, hidden: bool = False
) -> Leaderboard:
    ended = {x.contestant_id: x for x in custom.scorings.filter(is_hidden=hidden, due=None)}
    outcomes: dict[Contestant, Outcome] = {
        each: (ended[each.pk].failure or ended[each.pk].results)
        if each.pk in ended
        else _UNFINISHED
        for each in contestants
    }
    unfinished = sum(each.pk not in ended for each in outcomes)
    return board_of(custom.runnable(hidden=hidden), outcomes, unfinished)
