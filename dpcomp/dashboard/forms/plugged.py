"""The form that starts an experiment of a task that another package adds."""

from typing import Any

from django.contrib.auth.models import User

from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.base import text_field
from dpcomp.dashboard.forms.binning import TrialsForm
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.plugged import plan_counts


class PluggedForm(TrialsForm):
    task_name = "plugged"

    algorithms = text_field("Algorithms", "Their names, with commas.", "All that apply")

    def __init__(self, task: str, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        self.task = task

    def submit(self, owner: User) -> Experiment:
        job = plan_counts(self.task, self.dataset.open(), self.options())
        return submit_ranges(job, self.dataset, owner)
