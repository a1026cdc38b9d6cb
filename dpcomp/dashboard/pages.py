"""A task's pages. These defaults draw its score against epsilon, and its `pages` may do more."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import Http404
from django.urls import URLPattern

from dpcomp.bench.plan import default_labels
from dpcomp.bench.results import best_first
from dpcomp.bench.statistics import nearest_level
from dpcomp.bench.task import Task, get_task, installed_tasks
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.forms.histogram import HistogramForm
from dpcomp.dashboard.forms.options import OptionsForm, Tab
from dpcomp.errors import InputError
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.experiments.progress import Progress, progress_of
from dpcomp.planning.planner import options_of, takes_counts

Context = dict[str, Any]


class Pages:
    folder = "task"
    """That of its templates: page, update and card, and any release, question and answer."""
    forms: Sequence[type[OptionsForm]] = ()
    """For a dataset's page, in place of the one that its options give."""
    urls: Sequence[URLPattern] = ()
    advice_tab = ""
    """The name of the form that asks its adviser."""
    examples_heading = examples_caption = ""

    def __init__(self, task: Task) -> None:
        self.task = task

    def tabs(self) -> list[Tab]:
        default = HistogramForm if takes_counts(self.task) else OptionsForm
        return [form.tab(self.task) for form in self.forms or [default]]

    def results(self, experiment: Experiment) -> Context:
        """What changes as trials finish, with `progress` and `figures` among it."""
        task, state = self.task, progress_of(experiment).abridged()
        rows = [
            row | {name: row[f"{task.ranked_by}_{name}"] for name in ("mean", "margin")}
            for row in best_first(task, state.results)
        ]
        frontier = frontier_figure(state.results, task, experiment.privacy_target, has_links=False)
        return {"progress": state, "task": task, "rows": rows, "figures": {"frontier": frontier}}

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        """The trial that an address names."""
        raise Http404("This task has no picture of a release.")

    def release_panel(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        try:
            return self.release(experiment, asked)
        except InputError as error:
            return {"release_error": str(error)}

    def real_release(self, experiment: Experiment, progress: Progress) -> Context | None:
        """The command for the best result at the epsilon nearest to 1, once all are in."""
        task, suggest = self.task, self.task.part("release")
        if not suggest or progress.status != "done":
            return None
        # A ρ gives no (ε, δ) by itself, and a ledger needs one.
        rows = [x for x in best_first(task, progress.results) if x["epsilon"] and not x["unranked"]]
        if not rows:
            return None
        level = nearest_level({row["epsilon"] for row in rows}, 1)
        ranked = [row for row in rows if row["epsilon"] == level]
        found = suggest(experiment.dataset.source, experiment.options, experiment.details, ranked)
        return {**found, "is_from_frontier": True} if found else None

    def card(self, experiment: Experiment) -> Context:
        """A summary for the home page, with the `progress` that it rests on, if any."""
        return {}

    def advice(self, advice: Advice) -> Context:
        """For its template `answer`, with the `options` of the command that asks the same."""
        return {"options": advice.options}

    def advice_message(self, advice: Advice) -> str:
        return str((advice.answer or {})["message"])

    def default_labels(self, experiment: Experiment) -> list[str]:
        return default_labels(self.task.name, experiment.privacy_target)

    def changed_options(self, experiment: Experiment) -> dict[str, Any]:
        """Those that the command which repeats it must give."""
        changed = {}
        for name, each in options_of(self.task).declared().items():
            default = self.default_labels(experiment) if name == "algorithms" else each.default
            if (text := each.text(experiment.options.get(name))) not in ("", each.text(default)):
                changed[name] = each.is_flag or text
        return changed


@functools.cache
def pages_of(task_name: str) -> Pages:
    task = get_task(task_name)
    kind: type[Pages] = task.part("pages") or Pages
    return kind(task)


def tabs_for(dataset: Dataset | None) -> dict[str, Tab]:
    """Those that can take it, by name."""
    tabs = (tab for task in installed_tasks() for tab in pages_of(task).tabs())
    is_counts = dataset and dataset.is_counts
    return {tab.name: tab for tab in tabs if not is_counts or takes_counts(tab.task)}


def nearest_epsilon(experiment: Experiment, wanted: float) -> float:
    epsilons = experiment.entries.values_list("setting__epsilon", flat=True).distinct()
    return nearest_level(filter(None, epsilons), wanted)
