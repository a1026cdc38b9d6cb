"""An algorithm's page: its stages as they run, its audit, and where it stands."""

import shlex
from statistics import fmean
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from dpcomp.accounts.limits import unlimited
from dpcomp.bench.audit import Evidence, Report
from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Contestant
from dpcomp.dashboard.figures.evidence import evidence_figure
from dpcomp.dashboard.figures.panels import parameter_figure
from dpcomp.dashboard.views.common import PAGE_SIZE
from dpcomp.entry_points import task_names
from dpcomp.experiments.code_downloads import file_stem, source_of, source_response
from dpcomp.experiments.requirements import SANDBOX, TRIALS
from dpcomp.experiments.review_state import leaderboards_of, own_benchmarks, stages_of
from dpcomp.experiments.standings import Leaderboard
from dpcomp.experiments.worker_status import live_workers
from dpcomp.explorer.explorers import explorer_of
from dpcomp.explorer.profiles import profile_of
from dpcomp.released import command_of
from dpcomp.spelling import command_line


@require_safe
@unlimited
def listing(request: HttpRequest) -> HttpResponse:
    visible = Contestant.objects.visible_to(request.user).select_related("review", "owner")
    submitted = visible.exclude(owner=None).filter(withdrawn=False).order_by("-pk")
    built_ins = visible.filter(owner=None).order_by("name")
    context = {
        "built_ins": sorted(built_ins, key=lambda each: task_names().index(each.task)),
        "page": Paginator(submitted, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "algorithm/list.html", context)


@require_safe
@unlimited
def show(request: HttpRequest, pk: int) -> HttpResponse:
    return _page(request, _visible(request, pk=pk))


@require_safe
@unlimited
def show_built_in(request: HttpRequest, name: str) -> HttpResponse:
    return _page(request, _visible(request, owner=None, name=name))


@require_safe
@unlimited
def review(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "algorithm/review.html", _review(_visible(request, pk=pk)))


@require_safe
@unlimited
def source(request: HttpRequest, pk: int) -> HttpResponseBase:
    return source_response(_visible(request, pk=pk))


def _visible(request: HttpRequest, **which: Any) -> Contestant:
    visible = Contestant.objects.visible_to(request.user)
    return get_object_or_404(visible.select_related("review", "owner"), **which)


def _page(request: HttpRequest, contestant: Contestant) -> HttpResponse:
    namesakes = Contestant.objects.filter(owner=contestant.owner, name=contestant.name)
    others = namesakes.visible_to(request.user).exclude(pk=contestant.pk)
    context = _review(contestant) | {
        "is_owner": contestant.owner == request.user,
        "versions": others.select_related("review").order_by("version"),
        "explorer_address": explorer_of(contestant.task).address_showing(contestant),
        **(_profile(contestant) if contestant.is_built_in else {}),
        "commands": "" if contestant.withdrawn else _commands(contestant),
    }
    return render(request, "algorithm/page.html", context)


def _profile(built_in: Contestant) -> dict[str, Any]:
    profile = profile_of(built_in)
    metric = next(iter(explorer_of(built_in.task).metrics.values()))
    sweeps = [(panel, parameter_figure(panel, metric)) for panel in profile.sweeps]
    return {"profile": profile, "source": source_of(built_in), "sweeps": sweeps}


def _review(contestant: Contestant) -> dict[str, Any]:
    review, boards = contestant.review, leaderboards_of(contestant)
    audit = Report.from_json(review.audit) if review.audit else None
    awaits_rivals = any(board.unfinished for board in boards)
    return {
        "contestant": contestant,
        "review": review,
        "stages": stages_of(review),
        "audit": audit,
        "sides": audit and _sides(audit.evidence),
        "figure": audit and evidence_figure(audit.evidence),
        "placings": [_placing(board, contestant) for board in boards],
        "poll": "700ms" if review.is_live else "3s" if awaits_rivals else None,
        "has_no_worker": review.is_live
        and not live_workers(TRIALS if review.contestant.is_built_in else SANDBOX),
    }


def _sides(evidence: Evidence) -> list[dict[str, Any]]:
    sides = zip("AB", evidence.inputs, evidence.hits, evidence.runs, strict=True)
    return [
        each | {"name": name, "hits": hits, "runs": runs, "share": hits / runs}
        for name, each, hits, runs in sides
    ]


def _placing(board: Leaderboard, contestant: Contestant) -> dict[str, Any]:
    standing = board.standing_of(contestant)
    regret = standing.regret
    cases = [
        {
            "data": board.benchmark.cases[number].data,
            "error": fmean(result["errors"]),
            "traded": result["traded"],
            "ratio": regret and regret.ratios[number],
            "is_competitive": regret and regret.competitive[number],
        }
        for number, result in enumerate(standing.cases)
    ]
    is_share = get_task(contestant.task).higher_is_better
    return {"board": board, "standing": standing, "cases": cases, "is_share": is_share}


def _commands(contestant: Contestant) -> str:
    """Those that repeat its first case, and its audit."""
    label = contestant.name
    if not contestant.is_built_in:
        label = f"./{file_stem(contestant)}{contestant.about['suffix']}"
    benchmark = own_benchmarks(contestant)[0]
    case = benchmark.cases[0]
    chooses = (
        get_task(contestant.task)
        .part("benchmarks")
        .choosing(label.removeprefix(f"{contestant.task}."))
    )
    asked = {**case.options, **chooses, "epsilons": case.epsilon, "trials": benchmark.trials}
    asked |= {"delta": benchmark.delta}
    lines = [command_line(command_of(contestant.task), case.source, asked)]
    if audit := contestant.review.audit:
        options = ["--effort", f"{audit['effort']:g}", "--seed", str(audit["seed"])]
        lines.append(shlex.join(["dpcomp", "audit", label, *options]))
    return "\n".join(lines)
