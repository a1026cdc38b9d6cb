"""The form that starts a range-query experiment."""

from types import SimpleNamespace
from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.bench.plan import default_labels
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.catalog.entrants import distinct_submissions, resolve_on_site
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.base import offer, text_field
from dpcomp.dashboard.forms.binning import TrialsForm, initial_options
from dpcomp.dashboard.forms.workload import WorkloadForm
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.options import parse_algorithms
from dpcomp.jobs.ranges import plan_ranges, range_algorithms


class EvaluationForm(WorkloadForm, TrialsForm):
    task_name = RangeProblem.task_name

    algorithms = forms.MultipleChoiceField(required=False)
    variants = text_field(
        "With parameters",
        "More entries, as in mwem:strict=true. A plus sweeps values: dawa:rho=0.1+0.25+0.5.",
    )
    scale = text_field("Scale", "Resample to this many records.", "As it is")

    def __init__(self, dataset: Dataset, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, user, *args, **kwargs)
        self._known = _known_algorithms()
        offer(self.fields["algorithms"], [(name, name) for name in self._known])
        self.initial.setdefault("algorithms", default_labels(RangeProblem.task_name))

    def clean_variants(self) -> list[str]:
        if not (typed := self.cleaned_data["variants"].strip(", ")):
            return []
        try:
            labels = list(parse_algorithms(typed))
            for label in labels:
                resolve_on_site(RangeProblem.task_name, label)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return labels

    def submit(self, owner: User) -> Experiment:
        job = plan_ranges(
            self.dataset.open(), self.options(), self.chosen_workload(), resolve_on_site
        )
        return submit_ranges(job, self.dataset, owner, self.chosen_file)

    def algorithm_boxes(self) -> list[dict[str, Any]]:
        ticked = self["algorithms"].value()
        return [
            {"name": name, "about": algorithm, "ticked": name in ticked}
            for name, algorithm in self._known.items()
        ]

    def _given(self) -> dict[str, Any]:
        given = super()._given()
        dimensions = len(given["columns"] or self.dataset.summary.get("domain", [])) or 1
        # The boxes of algorithms for the other dimension are hidden, and stay ticked.
        ticked = self.cleaned_data.get("algorithms", [])
        labels = [name for name in ticked if dimensions in self._known[name].dimensions]
        labels += self.cleaned_data.get("variants", [])
        # A refused variant has its own message, and must not read as no algorithm at all.
        return given | {"algorithms": None if "variants" in self.errors else labels}


def _known_algorithms() -> dict[str, Any]:
    """Each has `dimensions` and a `summary`."""
    submitted = {
        label: SimpleNamespace(**each.about) for label, each in distinct_submissions().items()
    }
    return {**range_algorithms(), **submitted}


def initial_from(earlier: Experiment) -> dict[str, Any]:
    """Fill the form with an earlier experiment's options."""
    options: dict[str, Any] = earlier.options
    known = _known_algorithms()
    dimensions = len(options["columns"])
    hidden = [
        name
        for name in default_labels(RangeProblem.task_name)
        if dimensions and dimensions not in known[name].dimensions
    ]
    return initial_options(options) | {
        "workload": str(earlier.details["workload_file"] or options["workload"]),
        "algorithms": [label for label in options["algorithms"] if label in known] + hidden,
        "variants": ", ".join(label for label in options["algorithms"] if label not in known),
    }
