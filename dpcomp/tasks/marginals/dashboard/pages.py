"""The dashboard of whole tables, and its forms."""

from collections.abc import Mapping
from typing import Any

from dpcomp.bench.task import Task
from dpcomp.dashboard.figures.thumbnail import bars
from dpcomp.dashboard.forms.advice import QuestionForm
from dpcomp.dashboard.forms.options import OptionsForm, Tab
from dpcomp.dashboard.frontier_pages import FrontierPages
from dpcomp.dashboard.pages import Context
from dpcomp.experiments.models import Advice, Experiment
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


class MarginalPages(FrontierPages):
    folder, forms, advice_tab = "marginals", (MarginalForm, TableAdviceForm), _ADVICE_TAB
    examples_heading = "whole tables"
    examples_caption = "Cross-tabulations of many columns, and synthetic rows that reproduce them."

    def results(self, experiment: Experiment) -> Context:
        context = super().results(experiment)
        tested = (row for row in context["rows"] if row.get("real_accuracy") is not None)
        return context | {"tested": next(tested, None)}

    def columns(self, experiment: Experiment) -> dict[str, str]:
        return {
            "Error in a cell, in records": "cell_rmse",
            "Worst table": "worst_l1",
            "Total variation": "total_variation",
            "NIST score": "k_marginal_score",
            **({"Accuracy": "accuracy"} if experiment.options.get("target") else {}),
        }

    def release(self, experiment: Experiment, asked: Mapping[str, str]) -> Context:
        return release_context(experiment, asked)

    def card(self, experiment: Experiment) -> Context:
        thumbnail = bars([*map(len, experiment.details["labels"])])
        return super().card(experiment) | {"thumbnail": thumbnail}

    def advice(self, advice: Advice) -> Context:
        context: dict[str, Any] = super().advice(advice)
        if not advice.answer:
            return context
        best = advice.answer["candidates"][0]
        words = {"level": level_words, "errors": error_sentences, "unit": unit_sentence}
        return context | {"best": best} | {name: say(best) for name, say in words.items()}
