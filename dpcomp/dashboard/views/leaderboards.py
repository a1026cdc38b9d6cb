from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dpcomp.dashboard.figures.standings import standings_figure
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.pools import live_workers
from dpcomp.experiments.standings import Leaderboard, leaderboard
from dpcomp.jobs.standard import BENCHMARKS


@require_safe
def show(request: HttpRequest, name: str = next(iter(BENCHMARKS))) -> HttpResponse:
    board = _board(name)
    context = {
        "board": board,
        "benchmarks": BENCHMARKS.values(),
        "figure": standings_figure(board),
        "has_public": any(each.contestant.about["public"] for each in board.ranked + board.apart),
        "has_no_worker": board.unfinished and not live_workers(),
    }
    return render(request, "leaderboard/page.html", context)


@require_safe
def as_csv(request: HttpRequest, name: str) -> HttpResponse:
    return csv_response(_board(name).rows(), f"{name}.csv")


def _board(name: str) -> Leaderboard:
    if name not in BENCHMARKS:
        raise Http404
    return leaderboard(BENCHMARKS[name])
