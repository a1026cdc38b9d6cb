"""The form that asks the adviser."""

from typing import Any

from django.forms import Form
from django.http import HttpRequest, HttpResponse

from dpcomp.bench.task import Task
from dpcomp.dashboard.forms.advice import QuestionForm
from dpcomp.dashboard.forms.options import Tab
from dpcomp.dashboard.views.advice import start_page
from dpcomp.experiments.models import Advice
from dpcomp.tasks.ranges.advice.question import AdviceOptions
from dpcomp.tasks.ranges.dashboard.workload_form import WorkloadForm


class AdviceForm(QuestionForm, WorkloadForm):
    page_template = "advice/form.html"
    options_type = AdviceOptions

    @classmethod
    def tab(cls, task: Task) -> Tab:
        purpose = "Find the ε and the algorithm for one or two columns"
        return Tab("advice", "Advice", purpose, task, cls)

    @classmethod
    def initial_from(cls, earlier: Advice) -> dict[str, Any]:
        workload = earlier.job.get("workload_file") or earlier.options["workload"]
        return super().initial_from(earlier) | {"workload": str(workload)}

    @classmethod
    def refused_upload(cls, request: HttpRequest, form: Form) -> HttpResponse:
        return start_page(request, form, status=400)
