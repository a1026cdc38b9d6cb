from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dpcomp.accounts.limits import Limit, unlimited
from dpcomp.bench.task import get_task
from dpcomp.contests.boards import named_board
from dpcomp.dashboard.figures.standings import standings_figure
from dpcomp.dashboard.paper.sheets import Board
from dpcomp.dashboard.views.common import print_response
from dpcomp.experiments.downloads import csv_response
from dpcomp.experiments.worker_status import live_workers
from dpcomp.planning.benchmarks import all_benchmarks, benchmark_sets


@require_safe
@unlimited
def show(request: HttpRequest, name: str = "") -> HttpResponse:
    board, custom = named_board(name or next(iter(all_benchmarks())), request.user)
    sets = benchmark_sets()
    context = {
        "board": board,
        "custom": custom,
        "hidden_cases": custom and custom.cases.filter(is_hidden=True).count(),
        "firsts": [own.benchmarks[0] for own in sets.values() if own.benchmarks],
        "siblings": [] if custom else sets[board.benchmark.task].benchmarks,
        "figure": standings_figure(board),
        "has_public": any(each.contestant.about["public"] for each in board.ranked + board.apart),
        "has_no_worker": board.unfinished and not live_workers(),
    }
    return render(request, "leaderboard/page.html", context)


@require_safe
@unlimited
def as_csv(request: HttpRequest, name: str) -> HttpResponseBase:
    return csv_response(named_board(name, request.user)[0].rows(), f"{name}.csv")


@require_safe
@Limit("previews", costly=True)
def for_print(request: HttpRequest, name: str, kind: str) -> HttpResponseBase:
    board, _ = named_board(name, request.user)
    rows = [board.row(x) | {"algorithm": str(x.contestant)} for x in board.ranked + board.apart]
    return print_response(Board(rows, get_task(board.benchmark.task), name), name, kind)
