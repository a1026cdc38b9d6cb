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
from dpcomp.planning.table_options import STRICT
from dpcomp.privacy.targets import USUAL_DELTA, Target
from dpcomp.spelling import as_number
from dpcomp.tasks.ranges.dashboard.workload_form import WorkloadForm
from dpcomp.tasks.ranges.plan import range_algorithms
from dpcomp.tasks.ranges.problem import RangeProblem

_WIDEST = Target(USUAL_DELTA)


class RangeForm(WorkloadForm):
    page_template = "ranges/form.html"
    placed = (*WorkloadForm.placed, "algorithms")

    algorithms = forms.MultipleChoiceField(required=False)
    variants = text_field(
        "With parameters",
        "More entries, as in mwem:strict=true. A plus sweeps values: dawa:share=0.1+0.25+0.5.",
    )

    def __init__(self, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self._known = _known_algorithms()
        offer(self.fields["algorithms"], [(name, name) for name in self._known])

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {
            "algorithms": default_labels(self.task.name, _WIDEST),
            "settle": True,
        }

    @classmethod
    def initial_from(cls, earlier: Experiment) -> dict[str, Any]:
        options, known = earlier.options, _known_algorithms()
        dimensions, target = len(options["columns"]), earlier.privacy_target
        labels = [
            x.removesuffix(STRICT) if "person" in options else x for x in options["algorithms"]
        ]
        hidden = [
            name
            for name in default_labels(earlier.task, _WIDEST)
            if (dimensions and dimensions not in known[name].dimensions)
            or not target.admits(known[name].guarantee)
        ]
        return super().initial_from(earlier) | {
            "settle": options.get("settle", False),
            "workload": str(earlier.details["workload_file"] or options["workload"]),
            "algorithms": [label for label in labels if label in known] + hidden,
            "variants": ", ".join(label for label in labels if label not in known),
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
        target = Target(as_number(given.get("delta") or 0), is_rho=bool(given.get("rhos")))
        # The boxes of algorithms for another dimension or target are hidden, and stay ticked.
        labels = [
            name
            for name in self.cleaned_data.get("algorithms", [])
            if dimensions in (known := self._known[name]).dimensions
            and (target.admits(known.guarantee) or not known.guarantee.is_relaxed)
        ]
        labels += self.cleaned_data.get("variants", [])
        # A refused variant has its own message, and must not read as no algorithm at all.
        return given | {"algorithms": None if "variants" in self.errors else labels}


def _known_algorithms() -> dict[str, Any]:
    """Each has `dimensions`, a `guarantee` and a `summary`."""
    submitted = {
        label: SimpleNamespace(**each.about | {"guarantee": each.guarantee})
        for label, each in distinct_submissions(RangeProblem.task_name).items()
    }
    return {**range_algorithms(), **submitted}
