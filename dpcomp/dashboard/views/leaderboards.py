from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dpcomp.accounts.limits import unlimited
from dpcomp.dashboard.figures.standings import standings_figure
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.standings import Leaderboard, leaderboard
from dpcomp.experiments.worker_status import live_workers
from dpcomp.planning.benchmarks import all_benchmarks


@require_safe
@unlimited
def show(request: HttpRequest, name: str = "") -> HttpResponse:
    board = _board(name or next(iter(all_benchmarks())))
    context = {
        "board": board,
        "benchmarks": all_benchmarks().values(),
        "figure": standings_figure(board),
        "has_public": any(each.contestant.about["public"] for each in board.ranked + board.apart),
        "has_no_worker": board.unfinished and not live_workers(),
    }
    return render(request, "leaderboard/page.html", context)


@require_safe
@unlimited
def as_csv(request: HttpRequest, name: str) -> HttpResponseBase:
    return csv_response(_board(name).rows(), f"{name}.csv")


def _board(name: str) -> Leaderboard:
    if not (benchmark := all_benchmarks().get(name)):
        raise Http404
    return leaderboard(benchmark)
