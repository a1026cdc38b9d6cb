"""The dashboard of streams."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from dpcomp.bench.results import Row, epsilon_of
from dpcomp.dashboard.figures.thumbnail import thumbnail
from dpcomp.dashboard.forms.options import OptionsForm
from dpcomp.dashboard.frontier_pages import FrontierPages
from dpcomp.dashboard.pages import Context
from dpcomp.dashboard.trials import REPLAYS_KEPT, Trial, find_trial, shown_or_refused
from dpcomp.experiments.models import Experiment
from dpcomp.privacy.noise import Floats
from dpcomp.tables.histogram import Axis
from dpcomp.tasks.stream import figures
from dpcomp.tasks.stream.options import OF_TABLES
from dpcomp.tasks.stream.problem import StreamProblem, is_offline

_MOST_REPLAYED, _SECONDS_TO_REPLAY = 50, 0.5


class StreamForm(OptionsForm):
    page_template = "stream/form.html"

    def __init__(self, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        for name in OF_TABLES if self.dataset.is_counts else ():
            del self.fields[name]

    @classmethod
    def initial_from(cls, earlier: Experiment) -> dict[str, Any]:
        return dict(earlier.options) | {"columns": next(iter(earlier.options["columns"]), None)}


class StreamPages(FrontierPages):
    folder, forms = "stream", (StreamForm,)
    examples_heading = "streams"
    examples_caption = "A count that is published again at every step, before the next is known."

    def columns(self, experiment: Experiment) -> dict[str, str]:
        return {"Worst step": "worst_step"}

    def results(self, experiment: Experiment) -> Context:
        context, offline = super().results(experiment), dict[float, Row]()
        for row in context["rows"]:
            if is_offline(row["algorithm"]) and row["trials"]:
                offline.setdefault(epsilon_of(row), row)
        if offline:
            line = figures.offline_line([*offline.values()], experiment.privacy_target)
            context["figures"]["frontier"]["data"].append(line)
        for contest in context["contests"]:
            least = offline.get(epsilon_of(contest), {}).get("rms_error")
            contest |= {"offline": least, "price": least and contest["rms_error"] / least}
        return context | {"has_offline": bool(offline)}

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        trial, time = find_trial(experiment, asked), Axis(**experiment.details["time"])
        truth, answers = _replay(trial)
        return {
            "trial": trial,
            "next_trial": trial.link(trial=trial.following),
            "curve": figures.curve_figure(time, truth, answers[0], trial.label),
            "errors": figures.error_figure(time, answers[0] - truth, answers - truth, trial.label),
            "is_thinned": len(truth) < time.cells,
        }

    def card(self, experiment: Experiment) -> Context:
        outline = thumbnail(np.array(experiment.details["outline"]))
        return super().card(experiment) | {"thumbnail": outline}


@functools.lru_cache(maxsize=REPLAYS_KEPT)
def _replay(trial: Trial) -> tuple[Floats, Floats]:
    """The truth, and the answers of this trial and then of those that follow it."""
    setting, problem = trial.setting, trial.setting.posed
    assert isinstance(problem, StreamProblem)
    affordable = _SECONDS_TO_REPLAY / problem.seconds_per_further_trial(setting.algorithm)
    count, shown = (
        max(1, min(_MOST_REPLAYED, trial.among, int(affordable))),
        figures.shown_steps(len(problem.counts)),
    )
    noise = setting.noise((trial.number - 1 + later) % trial.among for later in range(count))
    with shown_or_refused():
        parts = (
            problem.outputs(setting.algorithm, setting.allowance, x)
            for x in noise.in_parts(len(problem.counts))
        )
        return problem.truth[shown], np.array([each[shown] for part in parts for each in part])
