"""The dashboard of whole tables, and its forms."""

from collections.abc import Mapping
from typing import Any

from dpcomp.bench.results import best_choices, best_first, epsilon_of
from dpcomp.bench.standing import BEST
from dpcomp.bench.statistics import nearest_level
from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.caps import caps_figure
from dpcomp.dashboard.figures.frontier import frontier_figure
from dpcomp.dashboard.figures.thumbnail import bars
from dpcomp.dashboard.forms.advice import QuestionForm
from dpcomp.dashboard.forms.options import OptionsForm, Tab
from dpcomp.dashboard.leaders import leaders
from dpcomp.dashboard.links import link_to
from dpcomp.dashboard.pages import Context, Pages, nearest_epsilon
from dpcomp.experiments.models import Advice, Experiment
from dpcomp.experiments.progress import progress_of
from dpcomp.planning.advice_words import level_words, unit_sentence
from dpcomp.tasks.marginals.advice import AdviceOptions, error_sentences
from dpcomp.tasks.marginals.dashboard.release import release_context

_ADVICE_TAB = "table-advice"


class MarginalForm(OptionsForm):
    page_template = "marginals/form.html"


class TableAdviceForm(QuestionForm):
    page_template, options_type = "marginals/advice-form.html", AdviceOptions

    @classmethod
    def tab(cls, task: Task) -> Tab:
        purpose = "Find the ε and the algorithm for many columns"
        return Tab(_ADVICE_TAB, "Advice on whole tables", purpose, task, cls)


class MarginalPages(Pages):
    folder, forms, advice_tab = "marginals", (MarginalForm, TableAdviceForm), _ADVICE_TAB
    examples_heading = "whole tables"
    examples_caption = "Cross-tabulations of many columns, and synthetic rows that reproduce them."

    def results(self, experiment: Experiment) -> Context:
        state, target = progress_of(experiment).abridged(), experiment.privacy_target
        rows = best_first(self.task, best_choices(self.task, state.results, "cap"))
        figures = {"frontier": frontier_figure(rows, self.task, target)}
        if "people" in experiment.details:
            figures["caps"] = caps_figure(state.results, self.task, target)
        bests = {epsilon_of(row): row for row in rows if row["standing"] == BEST}
        usual = bests and bests[nearest_level(bests, self.task.headline_epsilon)]
        return {
            "progress": state,
            "task": self.task,
            "records": experiment.details["records"],
            "figures": figures,
            "rows": rows,
            "contests": (contests := leaders(rows, self.task)),
            "has_undecided": any(each["undecided"] for each in contests),
            "tested": next((row for row in rows if row.get("real_accuracy") is not None), None),
            # Until then, the best is only the quickest.
            "first_trial": usual and not state.is_live and link_to(usual, "cap"),
        }

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        return release_context(experiment, asked)

    def card(self, experiment: Experiment) -> Context:
        progress = progress_of(experiment, nearest_epsilon(experiment, self.task.headline_epsilon))
        return {
            "thumbnail": bars([*map(len, experiment.details["labels"])]),
            "best": next(iter(leaders(progress.results, self.task)), None),
            "progress": progress,
        }

    def advice(self, advice: Advice) -> Context:
        context: dict[str, Any] = super().advice(advice)
        if not advice.answer:
            return context
        best = advice.answer["candidates"][0]
        words = {"level": level_words, "errors": error_sentences, "unit": unit_sentence}
        return context | {"best": best} | {name: say(best) for name, say in words.items()}
