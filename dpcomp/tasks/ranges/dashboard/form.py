"""The form that starts a range-query experiment."""

from types import SimpleNamespace
from typing import Any

from django import forms

from dpcomp.bench.plan import default_labels
from dpcomp.catalog.submissions import distinct_submissions, resolve_on_site
from dpcomp.dashboard.forms.base import offer, text_field
from dpcomp.errors import InputError
from dpcomp.experiments.models import Experiment
from dpcomp.planning.common_options import parse_algorithms
from dpcomp.tasks.ranges.dashboard.workload_form import WorkloadForm
from dpcomp.tasks.ranges.plan import range_algorithms
from dpcomp.tasks.ranges.problem import RangeProblem


class RangeForm(WorkloadForm):
    page_template = "ranges/form.html"
    placed = (*WorkloadForm.placed, "algorithms")

    algorithms = forms.MultipleChoiceField(required=False)
    variants = text_field(
        "With parameters",
        "More entries, as in mwem:strict=true. A plus sweeps values: dawa:rho=0.1+0.25+0.5.",
    )

    def __init__(self, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self._known = _known_algorithms()
        offer(self.fields["algorithms"], [(name, name) for name in self._known])

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"algorithms": default_labels(self.task.name)}

    @classmethod
    def initial_from(cls, earlier: Experiment) -> dict[str, Any]:
        options, known = earlier.options, _known_algorithms()
        dimensions = len(options["columns"])
        hidden = [
            name
            for name in default_labels(earlier.task)
            if dimensions and dimensions not in known[name].dimensions
        ]
        return super().initial_from(earlier) | {
            "workload": str(earlier.details["workload_file"] or options["workload"]),
            "algorithms": [label for label in options["algorithms"] if label in known] + hidden,
            "variants": ", ".join(label for label in options["algorithms"] if label not in known),
        }

    def clean_variants(self) -> list[str]:
        if not (typed := self.cleaned_data["variants"].strip(", ")):
            return []
        try:
            labels = list(parse_algorithms(typed))
            for label in labels:
                resolve_on_site(self.task.name, label)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return labels

    def algorithm_boxes(self) -> list[dict[str, Any]]:
        ticked = self["algorithms"].value()
        return [
            {"name": name, "about": algorithm, "ticked": name in ticked}
            for name, algorithm in self._known.items()
        ]

    def given(self) -> dict[str, Any]:
        given = super().given()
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
        label: SimpleNamespace(**each.about)
        for label, each in distinct_submissions(RangeProblem.task_name).items()
    }
    return {**range_algorithms(), **submitted}
