"""A contest's two boards, and the state of its entries."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from dpcomp.bench.results import Row
from dpcomp.bench.task import Task, get_task
from dpcomp.catalog.models import Viewer
from dpcomp.contests.boards import scored_board
from dpcomp.contests.entering import entries_of
from dpcomp.contests.models import Contest, ContestEntry, Scoring
from dpcomp.experiments.models import Review
from dpcomp.experiments.reviews import is_site_fault
from dpcomp.experiments.standings import Standing
from dpcomp.planning.ranking import rank

# A program can steer its error, so further digits could carry hidden data.
_DIGITS = 3
_FIGURES = ("regret", "regret_low", "regret_high", "error", "meets_target")


def passed_entries(contest: Contest) -> QuerySet[ContestEntry]:
    """Oldest first."""
    passed = contest.timely_entries().filter(contestant__review__status=Review.Status.RANKED)
    return passed.select_related("contestant__owner").order_by("pk")


def _scored_entries(contest: Contest) -> QuerySet[ContestEntry]:
    scored = Scoring.objects.filter(
        benchmark=contest.benchmark, is_hidden=False, due=None, failure=""
    )
    return passed_entries(contest).filter(contestant__in=scored.values("contestant"))


def final_entries(contest: Contest) -> list[ContestEntry]:
    """Each entrant's pick if it is on the public board, and otherwise their latest there."""
    if contest.has_finalists:
        return list(contest.entries.filter(is_final=True).order_by("pk"))
    ordered = _scored_entries(contest).order_by("is_final", "pk")
    return list({each.contestant.owner_id: each for each in ordered}.values())


def public_rows(contest: Contest) -> list[Row]:
    return _rows(contest, list(_scored_entries(contest)), hidden=False)


def final_rows(contest: Contest) -> list[Row]:
    """Why an entry failed could quote the hidden data, so each reason is a fixed sentence."""
    finalists = final_entries(contest)
    sound = [x for x in finalists if x.has_passed and not x.contestant.withdrawn]
    rows = _rows(contest, sound, hidden=True)
    for entry in (x for x in finalists if x.pk not in {row["entry"] for row in rows}):
        reason = "It did not finish the hidden cases."
        if entry not in sound:
            withdrawn = entry.contestant.withdrawn
            reason = "It was withdrawn." if withdrawn else "It did not pass the final audit."
        blank = dict.fromkeys(["rank", "tied", *_FIGURES])
        rows.append({"entry": entry.pk, **blank, "unranked": reason})
    return rows


def _rows(contest: Contest, entries: list[ContestEntry], *, hidden: bool) -> list[Row]:
    if not contest.benchmark:
        return []
    keys = {each.contestant: each.pk for each in entries}
    ranked = scored_board(contest.benchmark, keys, hidden=hidden).ranked
    places = _places(get_task(contest.benchmark.task), ranked)
    return [
        {"entry": keys[each.contestant], "rank": place, "tied": places.count(place) > 1}
        | _figures(each, contest)
        | {"unranked": None}
        for each, place in zip(ranked, places, strict=True)
    ]


def _places(task: Task, ranked: Sequence[Standing]) -> list[int]:
    """An entry shares a place if a test cannot separate it from the first in that place.

    A leaderboard chains its ties, so that there one erratic entry could tie the whole field.
    """
    places: list[int] = []
    for place, each in enumerate(ranked, 1):
        first = ranked[places[-1] - 1] if places else None
        pair = first and rank(task, {0: first.cases, 1: each.cases})[0].regret
        places.append(places[-1] if pair and pair.is_tied else place)
    return places


def _figures(standing: Standing, contest: Contest) -> Row:
    regret, error = standing.regret, standing.error
    assert regret
    assert error is not None
    *regrets, error = (
        float(f"{x:.{_DIGITS}g}") for x in (regret.regret, regret.low, regret.high, error)
    )
    meets = None if contest.target is None else error <= contest.target
    return dict(zip(_FIGURES, (*regrets, error, meets), strict=True))


def boards_for(contest: Contest, viewer: Viewer) -> dict[str, list[Row] | None]:
    """The public one and the final one. An entry has a `page` only for those who may open it."""
    boards = contest.result or {"public": public_rows(contest), "final": None}
    entries = contest.entries.select_related("contestant__owner").in_bulk()

    def named(row: Row) -> Row:
        if not (entry := entries.get(row["entry"])):
            return row | {"algorithm": "A deleted entry", "entrant": None, "page": None}
        contestant = entry.contestant
        is_open = contestant.public or contestant.owner == viewer
        page = contestant.get_absolute_url() if is_open else None
        return row | {"algorithm": str(contestant), "entrant": str(contestant.owner), "page": page}

    return {name: rows and [*map(named, rows)] for name, rows in boards.items()}


def own_entries(contest: Contest, viewer: Viewer) -> list[dict[str, Any]]:
    """An entry's `state` is waiting, scored or out."""
    if not viewer.is_authenticated:
        return []
    finals = final_entries(contest)
    return [
        {
            "id": each.pk,
            "algorithm": str(each.contestant),
            "page": each.contestant.get_absolute_url(),
            "entered": each.created,
            "picked": each.is_final,
            "final": each in finals,
            **dict(zip(("state", "reason"), _state(each), strict=True)),
        }
        for each in entries_of(contest, viewer)
    ]


def _state(entry: ContestEntry) -> tuple[str, str]:
    review = entry.contestant.review
    if review.is_live:
        return "waiting", "It is being checked and audited."
    if is_site_fault(review):
        state = "waiting" if entry.contest.status in ("open", "judging") else "out"
        return state, "The site failed to review it, so it cost no entry. It is tried again."
    if review.status != Review.Status.RANKED:
        return "out", review.reason
    if not entry.contest.benchmark:
        return "scored", ""
    ended = entry.contestant.scorings.filter(is_hidden=False, due=None)
    if not (scoring := ended.filter(benchmark=entry.contest.benchmark).first()):
        return "waiting", "It is running on the public cases."
    return ("out", scoring.failure) if scoring.failure else ("scored", "It is on the public board.")
