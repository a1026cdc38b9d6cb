"""The range-query dashboard: the frontier, its tables, and one release beside the true data."""

from collections.abc import Mapping, Sequence
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.dashboard import ranking
from dpcomp.dashboard.boards.base import Board, nearest_epsilon
from dpcomp.dashboard.figures.counts import is_merged, release_figures
from dpcomp.dashboard.figures.errors import error_figure
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.figures.thumbnail import thumbnail
from dpcomp.dashboard.links import command_line, with_workload_path
from dpcomp.dashboard.replay import Replay, replay_trial
from dpcomp.dashboard.trials import number_in
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.experiments.ranges import axes_of, problem_of
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, epsilons_text
from dpcomp.jobs.ranges import default_algorithms
from dpcomp.tables.histogram import Axis

_HEADLINE_EPSILON = 0.1
_LANDMARKS = {"Best": 0, "Median": 0.5, "95th percentile": 0.95, "Worst": 1}


def results(experiment: Experiment) -> dict[str, Any]:
    state, problem = progress_of(experiment), problem_of(experiment)
    epsilons = sorted({row["epsilon"] for row in state.results})
    lines = ranking.lines(state.results, epsilons)
    return {
        "records": problem.records,
        "queries": len(problem.workload),
        "progress": state,
        "figures": {"frontier": frontier_figure(state.results)},
        "epsilons": epsilons,
        "contests": ranking.contests(state.results),
        "lines": lines,
        "has_public": any(line.public for line in lines),
    }


def release(experiment: Experiment, asked: Mapping[str, str]) -> dict[str, Any]:
    replay = replay_trial(experiment, asked)
    number = number_in(asked, "query", len(replay.queries))
    axes, order = axes_of(experiment), replay.by_error
    chosen = None if number is None else number - 1
    ends = None if chosen is None else (replay.queries.lo[chosen], replay.queries.hi[chosen])
    return {
        "replay": replay,
        "about": registry.resolve(RangeProblem.task_name, replay.label),
        "is_merged": is_merged(axes),
        "count_figures": release_figures(axes, replay.truth, replay.estimate, replay.label, ends),
        "error_figure": error_figure(replay, chosen),
        "query": None if chosen is None else _query_facts(replay, axes, chosen),
        "landmarks": {
            name: replay.link(query=int(order[round(share * (len(order) - 1))]) + 1)
            for name, share in _LANDMARKS.items()
        },
        "next_trial": replay.link(
            trial=replay.trial % experiment.trials + 1, **({"query": number} if number else {})
        ),
    }


def _query_facts(replay: Replay, axes: Sequence[Axis], index: int) -> dict[str, Any]:
    ends = zip(axes, replay.queries.lo[index], replay.queries.hi[index], strict=True)
    truth, error = float(replay.answers[index]), float(replay.errors[index])
    return {
        "number": index + 1,
        "spans": [(axis.name, *axis.shown(axis.span(first, last))) for axis, first, last in ends],
        "truth": round(truth),
        "released": truth + error,
        "error": abs(error),
    }


def command(experiment: Experiment, overrides: Mapping[str, str]) -> str:
    defaults = {
        "algorithms": default_algorithms(len(experiment.details["axes"])),
        "epsilons": epsilons_text(EPSILONS),
        "trials": str(TRIALS),
        "seed": str(SEED),
    }
    options = with_workload_path(experiment.options, experiment.details["workload_file"])
    changed = {name: value for name, value in options.items() if value != defaults.get(name)}
    return command_line("run", experiment.dataset.source, {**changed, **overrides})


def card(experiment: Experiment) -> dict[str, Any]:
    progress = progress_of(experiment, nearest_epsilon(experiment, _HEADLINE_EPSILON))
    return {
        "thumbnail": thumbnail(experiment.problem_id),
        "contest": next(iter(ranking.contests(progress.results)), None),
        "is_live": progress.is_live,
    }


BOARD = Board("ranges", results, release, card, command)
