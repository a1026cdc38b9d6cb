"""A form that asks a task's adviser, in place of starting an experiment."""

from django.contrib.auth.models import User

from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.options import OptionsForm
from dpcomp.experiments.models import Advice
from dpcomp.experiments.site_task import site_of
from dpcomp.planning.advisers import adviser_of
from dpcomp.planning.runs import RunContext


class QuestionForm(OptionsForm):
    @classmethod
    def earlier(cls, dataset: Dataset, user: User, number: int) -> Advice | None:
        found = dataset.advice.filter(pk=number, owner=user).first()
        return found if found and adviser_of(found.task_name).options is cls.options_type else None

    def submit(self) -> Advice:
        name, context = self.task.name, RunContext(self.dataset.open())
        consultation, run = adviser_of(name).plan(self.options(), context)
        return site_of(name).ask(consultation, run, self.dataset, self.user)
