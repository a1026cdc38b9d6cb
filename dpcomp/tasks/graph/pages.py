"""The dashboard of graphs."""

import functools
from collections.abc import Mapping

import numpy as np

from dpcomp.algorithms.graph.common.base import DEGREES, EDGE, NODE, answer
from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.thumbnail import thumbnail
from dpcomp.dashboard.forms.options import OptionsForm
from dpcomp.dashboard.frontier_pages import FrontierPages
from dpcomp.dashboard.leaders import leaders
from dpcomp.dashboard.pages import Context
from dpcomp.dashboard.trials import REPLAYS_KEPT, Trial, find_trial, shown_or_refused
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.progress import combined, progress_of
from dpcomp.privacy.noise import Floats
from dpcomp.tasks.graph import figures
from dpcomp.tasks.graph.plan import OTHER_UNIT
from dpcomp.tasks.graph.problem import ERROR, GraphProblem, with_words_for

_COUNTS_SHOWN = 100


class GraphForm(OptionsForm):
    page_template = "graph/form.html"


class GraphPages(FrontierPages):
    folder, forms = "graph", (GraphForm,)
    examples_heading = "graphs"
    examples_caption = "Degrees and counts of a network, with each edge or each node protected."

    def as_posed(self, experiment: Experiment) -> Task:
        return with_words_for(experiment.options["statistic"], self.task)

    def columns(self, experiment: Experiment) -> dict[str, str]:
        if experiment.options["statistic"] == DEGREES:
            return {"L1 error for each node": "mean_l1"}
        return {f"Error in {experiment.details['statistic']}": "median_abs_error"}

    def results(self, experiment: Experiment) -> Context:
        context = super().results(experiment)
        if not (companion := experiment.named_companions().get(OTHER_UNIT)):
            return context
        other = progress_of(companion)
        bests = {
            experiment.unit: context["contests"],
            companion.unit: leaders(other.results, self.task),
        }
        context["figures"]["units"] = figures.units_figure(bests, context["task"].score_words)
        of_edges = {row["epsilon"]: row for row in bests[EDGE]}
        costs = [
            {"edge": edge, "node": node, "times": least and node[f"{ERROR}_mean"] / least}
            for node in bests[NODE]
            if (edge := of_edges.get(node["epsilon"]))
            for least in [edge[f"{ERROR}_mean"]]
        ]
        progress = combined([context["progress"], other])
        return context | {
            "progress": progress,
            "costs": costs,
            "other_notes": companion.public_notes,
        }

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        trial = find_trial(experiment, {"neighbours": experiment.unit, **asked})
        problem, shown = trial.setting.posed, dict[str, object]()
        assert isinstance(problem, GraphProblem)
        truth, released = answer(problem.graph, problem.question), _replay(trial)
        if problem.statistic == DEGREES:
            shares = map(problem.shares_up_to, (truth, released))
            shown = {
                "degrees": figures.degree_figure(truth, released, trial.label),
                "shares": figures.shares_figure(next(shares), next(shares), trial.label),
            }
        else:
            place, subject = (trial.number - 1) % _COUNTS_SHOWN, experiment.details["statistic"]
            counts = figures.count_figure(
                truth[0], released, trial.number, place, subject, trial.label
            )
            shown = {"counts": counts, "count": released[place]}
        return shown | {"trial": trial, "next_trial": trial.link(trial=trial.following)}

    def card(self, experiment: Experiment) -> Context:
        outline = thumbnail(np.array(experiment.details["degrees"]))
        return super().card(experiment) | {"thumbnail": outline}


@functools.lru_cache(maxsize=REPLAYS_KEPT)
def _replay(trial: Trial) -> Floats:
    """The trial's counts of degrees, or the count of each trial around it."""
    setting, first = trial.setting, trial.number - 1
    problem, noise = setting.posed, trial.noise
    assert isinstance(problem, GraphProblem)
    if problem.statistic != DEGREES:
        first -= first % _COUNTS_SHOWN
        noise = setting.noise(range(first, min(first + _COUNTS_SHOWN, trial.among)))
    with shown_or_refused():
        return np.concatenate(problem.outputs(setting.algorithm, setting.allowance, noise))
