"""The range-query dashboard: the frontier, its tables, and one release beside the true data."""

from collections.abc import Mapping, Sequence
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.bench.results import best_choices, epsilon_of
from dpcomp.dashboard.figures.caps import caps_figure
from dpcomp.dashboard.figures.counts import is_merged, release_figures
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.figures.thumbnail import thumbnail
from dpcomp.dashboard.leaders import leaders
from dpcomp.dashboard.pages import Context, Pages, nearest_epsilon
from dpcomp.dashboard.trials import number_in
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.export import entry_name
from dpcomp.planning.table_options import strict_label
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.ranges.advice.form import AdviceForm
from dpcomp.tasks.ranges.advice.page import advice_context, advice_message
from dpcomp.tasks.ranges.dashboard import ranking
from dpcomp.tasks.ranges.dashboard.error_figure import error_figure
from dpcomp.tasks.ranges.dashboard.form import RangeForm
from dpcomp.tasks.ranges.dashboard.replay import Replay, replay_trial
from dpcomp.tasks.ranges.plan import default_algorithms
from dpcomp.tasks.ranges.problem import RangeProblem
from dpcomp.tasks.ranges.routes import URLS
from dpcomp.tasks.ranges.stored import axes_of, problem_of
from dpcomp.tasks.ranges.workload_files import with_workload_path

_LANDMARKS = {"Best": 0, "Median": 0.5, "95th percentile": 0.95, "Worst": 1}


class RangePages(Pages):
    folder, forms, urls = "ranges", (AdviceForm, RangeForm), URLS
    examples_heading = "range queries"
    examples_caption = (
        "Real, openly licensed data. No algorithm wins everywhere: shape and size decide."
    )

    advice_tab = "advice"
    advice, advice_message = staticmethod(advice_context), staticmethod(advice_message)

    def default_labels(self, experiment: Experiment) -> list[str]:
        labels = default_algorithms(len(experiment.details["axes"]), experiment.privacy_target)
        if "people" not in experiment.details:
            return labels
        return [strict_label(self.task.name, label, registry.resolve) for label in labels]

    def changed_options(self, experiment: Experiment) -> dict[str, Any]:
        changed = super().changed_options(experiment)
        return with_workload_path(changed, experiment.details["workload_file"])

    def results(self, experiment: Experiment) -> Context:
        state, problem = progress_of(experiment).abridged(), problem_of(experiment)
        rows, target = best_choices(self.task, state.results, "cap"), experiment.privacy_target
        epsilons = sorted(set(map(epsilon_of, rows)))
        lines, figures = ranking.lines(rows, epsilons), {}
        figures["frontier"] = frontier_figure(rows, self.task, target)
        if problem.people:
            figures["caps"] = caps_figure(state.results, self.task, target)
        return {
            "records": problem.records,
            "queries": len(problem.workload),
            "progress": state,
            "figures": figures,
            "epsilons": epsilons,
            "contests": (contests := leaders(rows, self.task)),
            "has_undecided": any(each["undecided"] for each in contests),
            "lines": lines,
            "has_public": any(line["public"] for line in lines),
        }

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        replay = replay_trial(experiment, asked)
        trial, number = replay.trial, number_in(asked, "query", len(replay.queries))
        axes, order = axes_of(experiment), replay.by_error
        name = entry_name({"algorithm": trial.label, **trial.conditions})
        chosen = None if number is None else number - 1
        ends = None if chosen is None else (replay.queries.lo[chosen], replay.queries.hi[chosen])
        return {
            "replay": replay,
            "trial": trial,
            "about": registry.resolve(RangeProblem.task_name, trial.label),
            "is_merged": is_merged(axes),
            "count_figures": release_figures(axes, replay.truth, replay.estimate, name, ends),
            "error_figure": error_figure(replay, chosen),
            "query": None if chosen is None else _query_facts(replay, axes, chosen),
            "landmarks": {
                name: trial.link(query=int(order[round(share * (len(order) - 1))]) + 1)
                for name, share in _LANDMARKS.items()
            },
            "next_trial": trial.link(
                trial=trial.following, **({"query": number} if number else {})
            ),
        }

    def card(self, experiment: Experiment) -> Context:
        progress = progress_of(experiment, nearest_epsilon(experiment, self.task.headline_epsilon))
        return {
            "thumbnail": thumbnail(problem_of(experiment).counts),
            "contest": next(iter(leaders(progress.results, self.task)), None),
            "progress": progress,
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
