"""The form that asks the adviser."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.dashboard.forms.base import text_field
from dpcomp.dashboard.forms.binning import initial_options
from dpcomp.dashboard.forms.workload import WorkloadForm
from dpcomp.experiments.advice import ask
from dpcomp.experiments.models import Advice
from dpcomp.jobs.advice import Question, plan_advice
from dpcomp.jobs.options import SEED


class AdviceForm(WorkloadForm):
    task_name = "advice"

    max_error = text_field(
        "I can accept an error of",
        "The root mean square over the counts, in records or as a share. The worst is further off.",
        "Such as 50, or 1%",
    )
    epsilon = text_field(
        "Or: I have this epsilon", "If your level of privacy is decided already.", "Such as 0.5"
    )
    public_count = forms.BooleanField(label="The number of records is public", required=False)
    algorithms = text_field("Algorithms", "Their names, with commas.", "All that apply")
    epsilons = text_field("Epsilons to search", "The greatest, or both ends.", "Such as 0.01, 1")
    scale = text_field("Scale", "Resample to this many records.", "As it is")
    trials = text_field("Trials", "Fresh ones, to confirm the advice.", "Automatic")
    seed = text_field("Seed", "The same seed gives the same advice.", str(SEED))

    def submit(self, owner: User) -> Advice:
        given = self.cleaned_data
        question = Question.parse(
            given["max_error"], given["epsilon"], given["epsilons"], given["public_count"]
        )
        job, run = plan_advice(
            self.dataset.open(), self.options(), question, self.chosen_workload()
        )
        return ask(job, run, self.dataset, owner, self.chosen_file)


def advice_initial(earlier: Advice) -> dict[str, Any]:
    """Fill the form with an earlier question."""
    workload = earlier.job.get("workload_file") or earlier.options["workload"]
    return initial_options(earlier.options) | {"workload": str(workload)}
