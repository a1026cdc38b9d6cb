"""The dashboard that most tasks share: a frontier, the best at each level, and one release."""

from collections.abc import Mapping, Sequence

from dpcomp.bench.results import Row, best_choices, best_first, epsilon_of
from dpcomp.bench.standing import BEST
from dpcomp.bench.statistics import nearest_level
from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.caps import caps_figure
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.leaders import leaders
from dpcomp.dashboard.links import link_to
from dpcomp.dashboard.pages import Context, Pages, nearest_epsilon
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import progress_of


class FrontierPages(Pages):
    """Its page extends `task/frontier.html`."""

    def as_posed(self, experiment: Experiment) -> Task:
        """With the words for the score that this experiment has."""
        return self.task

    def columns(self, experiment: Experiment) -> Mapping[str, str]:
        """The keys of the figures that tables show beside the score, by their headings."""
        return {}

    def results(self, experiment: Experiment) -> Context:
        state, target = progress_of(experiment).abridged(), experiment.privacy_target
        task, columns = self.as_posed(experiment), self.columns(experiment)
        rows = _with_figures(
            best_first(task, best_choices(task, state.results, "cap")), task, columns
        )
        figures = {"frontier": frontier_figure(rows, task, target)}
        if "people" in experiment.details:
            figures["caps"] = caps_figure(state.results, task, target)
        bests = {epsilon_of(row): row for row in rows if row["standing"] == BEST}
        usual = bests and bests[nearest_level(bests, task.headline_epsilon)]
        return {
            "progress": state,
            "task": task,
            "records": experiment.details.get("records"),
            "figures": figures,
            "headings": [*columns],
            "choices": (choices := " ".join(task.choices)),
            "rows": rows,
            "contests": (contests := leaders(rows, task)),
            "has_undecided": any(each["undecided"] for each in contests),
            # Until then, the best is only the quickest.
            "first_trial": usual and not state.is_live and link_to(usual, choices),
        }

    def card(self, experiment: Experiment) -> Context:
        progress = progress_of(experiment, nearest_epsilon(experiment, self.task.headline_epsilon))
        return {
            "best": next(iter(leaders(progress.results, self.task)), None),
            "progress": progress,
        }


def _with_figures(rows: Sequence[Row], task: Task, columns: Mapping[str, str]) -> list[Row]:
    """Under names that a template can know."""
    return [
        row
        | {name: row[f"{task.ranked_by}_{name}"] for name in ("mean", "margin")}
        | {"figures": [row.get(key) for key in columns.values()]}
        for row in rows
    ]
