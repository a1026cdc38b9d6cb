"""What the forms on labelled tables share, and the preview of their classes."""

import functools
from typing import Any, ClassVar

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from dpcomp.accounts.access import signed_in
from dpcomp.accounts.limits import Limit
from dpcomp.bench.options import Options
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.options import OptionsForm
from dpcomp.dashboard.pages import tabs_for
from dpcomp.experiments.finding import dataset_to_evaluate
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.site_task import site_of
from dpcomp.planning.runs import PlannedRun
from dpcomp.tables.names import columns_text
from dpcomp.tasks.labelled.record_figures import class_figure

_LIKELY_TARGETS = {"class", "label", "target", "outcome", "y"}


class LabelledForm(OptionsForm):
    in_place_of_split: ClassVar[tuple[str, float]]
    """The option that holds out test records without a split column, and its default."""

    def defaults(self) -> dict[str, Any]:
        if (example := self.dataset.table_example) and example.target:
            return super().defaults() | {"target": example.target, "split": example.split}
        names = [name for name in self.dataset.column_names if name.lower() != "split"]
        likely = [name for name in names if name.lower() in _LIKELY_TARGETS]
        return super().defaults() | {"target": (likely or names or [""])[-1]}

    @classmethod
    def initial_from(cls, earlier: Experiment) -> dict[str, Any]:
        given = {"ignore": [], **earlier.options, "target": earlier.details["target"]}
        features = columns_text(earlier.dataset.column_names, given.get("features", ()))
        return given | {"features": features}

    def given(self) -> dict[str, Any]:
        """A blank option takes an example's own, so one that the user emptied is spelt out."""
        given, example = super().given(), self.dataset.table_example
        if example and example.split and self.is_emptied("split"):
            name, default = self.in_place_of_split
            given[name] = given[name] or default
        return given

    def is_emptied(self, name: str) -> bool:
        return name in self.data and self.cleaned_data.get(name) == ""

    def plan(self) -> PlannedRun:
        state = self.dataset.created, str(self.dataset.overrides)
        return _plan(self.task.name, self.options(), self.dataset, state)


@functools.lru_cache(maxsize=1)
def _plan(task: str, options: Options, dataset: Dataset, state: object) -> PlannedRun:
    """Evaluating reuses the preview's reading. `state` tells apart datasets of one number."""
    return site_of(task).plan(dataset, options)


@require_POST
@login_required
@Limit("previews", costly=True)
def preview_classes(request: HttpRequest, pk: int) -> HttpResponse:
    """What the form's present values would learn from. A taxonomy is too long for an address."""
    dataset = dataset_to_evaluate(request, pk)
    tab = tabs_for(dataset).get(request.POST.get("task", ""))
    if not tab or not issubclass(tab.form, LabelledForm):
        raise Http404
    form = tab.form(tab.task, dataset, signed_in(request), request.POST)
    context: dict[str, Any] = {"form": form}
    if run := form.attempt(form.plan):
        figure = class_figure(run.details["classes"], run.details["class_sizes"])
        context |= {"run": run, "figure": figure}
    return render(request, "labelled/classes.html", context)
