"""The form that starts a range-query experiment."""

import functools
from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.algorithms import registry
from dpcomp.bench.plan import default_labels
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.ranges.workloads import STANDARD
from dpcomp.catalog.models import Dataset, WorkloadFile
from dpcomp.catalog.uploads import store_workload
from dpcomp.dashboard.forms.fields import offer, text_field
from dpcomp.errors import InputError, blame
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import submit_ranges
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, Options, epsilons_text, parse_algorithms
from dpcomp.jobs.ranges import plan_ranges, range_algorithms
from dpcomp.jobs.workloads import Ranges

_WORKLOADS_OFFERED = 20


class BinningForm(forms.Form):
    """The options that decide the histogram."""

    columns = forms.ChoiceField(label="Column")
    second_column = forms.ChoiceField(label="Second column", required=False)
    bounds = text_field("Bounds", "Lowest and highest, as in 0:100 or 17:90,1:99.", "From the data")
    domain = text_field("Cells", "As in 512, or 64x64 for two columns.", "Automatic")

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.dataset = dataset
        self._numeric = {c["name"] for c in dataset.summary["columns"] if c["type"] == "number"}
        if dataset.is_counts:
            for name in ("columns", "second_column", "bounds"):
                del self.fields[name]
            return
        columns = dataset.summary["columns"]
        numeric = [(each["name"], each["name"]) for each in columns if each["type"] == "number"]
        others = [(each["name"], each["name"]) for each in columns if each["type"] != "number"]
        groups = [group for group in [("Numbers", numeric), ("Not numbers", others)] if group[1]]
        offer(self.fields["columns"], groups)
        offer(self.fields["second_column"], [("", "None"), *groups])
        self.initial.setdefault("columns", (numeric or others)[0][0])

    def clean(self) -> None:
        """Read each option alone, so that all faults show at once."""
        for name, value in self._given().items():
            try:
                Options.parse(**{name: value})
            except InputError as error:
                self.refuse(error)

    def refuse(self, error: InputError) -> None:
        field = error.field
        first, second = (self.cleaned_data.get(name) for name in ("columns", "second_column"))
        if field == "columns" and second and first in self._numeric:
            field = "second_column"
        self.add_error(field if field in self.fields else None, str(error))

    def options(self) -> Options:
        return Options.parse(**self._given())

    def _given(self) -> dict[str, Any]:
        chosen = [self.cleaned_data.get(name) for name in ("columns", "second_column")]
        typed = {name: self.cleaned_data.get(name) for name in ("bounds", "domain")}
        return {"columns": [name for name in chosen if name] or None, **typed}


class EvaluationForm(BinningForm):
    task_name = RangeProblem.task_name

    workload = forms.ChoiceField(
        label="Workload", required=False, help_text="The range queries whose answers are scored."
    )
    workload_file = forms.FileField(
        label="Or your own ranges",
        required=False,
        help_text="CSV of cell numbers from 0, ends included: lo,hi or lo0,hi0,lo1,hi1.",
    )
    algorithms = forms.MultipleChoiceField(required=False)
    variants = text_field(
        "With parameters",
        "More entries, as in mwem:strict=true. A plus sweeps values: dawa:rho=0.1+0.25+0.5.",
    )
    epsilons = text_field(
        "Epsilons",
        "The privacy levels to try. A smaller ε is more private.",
        initial=epsilons_text(EPSILONS),
    )
    trials = text_field("Trials", "Runs of each algorithm at each ε.", initial=str(TRIALS))
    scale = text_field("Scale", "Resample to this many records.", "As it is")
    seed = text_field("Seed", "The same seed gives the same figures.", initial=str(SEED))

    def __init__(self, dataset: Dataset, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        self._user = user
        self._offer_workloads()
        offer(self.fields["algorithms"], [(name, name) for name in range_algorithms()])
        self.initial.setdefault("algorithms", default_labels(RangeProblem.task_name))

    def _offer_workloads(self) -> None:
        names = self._user.workloads.order_by("-pk").values_list("pk", "name")
        files = dict(names[:_WORKLOADS_OFFERED])
        # An earlier experiment's file stays on offer, however old it is.
        if (chosen := self.data.get("workload") or self.initial.get("workload", "")).isdecimal():
            files |= dict(names.filter(pk=chosen[:18]))
        offer(
            self.fields["workload"],
            [
                ("", "Automatic: prefix in 1D, random in 2D"),
                *((name, f"{name}: {meaning}") for name, meaning in STANDARD.items()),
                *((str(pk), f"Your file {name}") for pk, name in files.items()),
            ],
        )

    def clean_workload_file(self) -> None:
        """A browser cannot refill a file field, so the file is stored and chosen in the list."""
        if upload := self.cleaned_data["workload_file"]:
            try:
                chosen = str(store_workload(upload, self._user).pk)
            except InputError as error:
                raise forms.ValidationError(str(error)) from error
            self._offer_workloads()
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["workload"] = self.cleaned_data["workload"] = chosen

    def clean_variants(self) -> list[str]:
        if not (typed := self.cleaned_data["variants"].strip(", ")):
            return []
        try:
            labels = list(parse_algorithms(typed))
            for label in labels:
                registry.resolve(RangeProblem.task_name, label)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return labels

    @functools.cached_property
    def chosen_file(self) -> WorkloadFile | None:
        chosen = self.cleaned_data["workload"]
        return self._user.workloads.get(pk=chosen) if chosen.isdecimal() else None

    def chosen_workload(self) -> str | Ranges:
        with blame("workload"):
            return self.chosen_file.ranges() if self.chosen_file else self.cleaned_data["workload"]

    def submit(self, owner: User) -> Experiment:
        job = plan_ranges(self.dataset.open(), self.options(), self.chosen_workload())
        return submit_ranges(job, self.dataset, owner, self.chosen_file)

    def algorithm_boxes(self) -> list[dict[str, Any]]:
        ticked = self["algorithms"].value()
        return [
            {"name": name, "about": algorithm, "ticked": name in ticked}
            for name, algorithm in range_algorithms().items()
        ]

    def _given(self) -> dict[str, Any]:
        given = super()._given()
        dimensions = len(given["columns"] or self.dataset.summary.get("domain", [])) or 1
        # The boxes of algorithms for the other dimension are hidden, and stay ticked.
        known = range_algorithms()
        ticked = self.cleaned_data.get("algorithms", [])
        labels = [name for name in ticked if dimensions in known[name].dimensions]
        labels += self.cleaned_data.get("variants", [])
        typed = {key: self.cleaned_data.get(key) for key in ("epsilons", "trials", "scale", "seed")}
        # A refused variant has its own message, and must not read as no algorithm at all.
        return given | typed | {"algorithms": None if "variants" in self.errors else labels}


def initial_from(earlier: Experiment) -> dict[str, Any]:
    """Fill the form with an earlier experiment's options."""
    options: dict[str, Any] = earlier.options
    known = range_algorithms()
    dimensions = len(options["columns"])
    hidden = [
        name
        for name in default_labels(RangeProblem.task_name)
        if dimensions and dimensions not in known[name].dimensions
    ]
    return (
        options
        | dict(zip(["columns", "second_column"], options["columns"], strict=False))
        | {
            "workload": str(earlier.details["workload_file"] or options["workload"]),
            "algorithms": [label for label in options["algorithms"] if label in known] + hidden,
            "variants": ", ".join(label for label in options["algorithms"] if label not in known),
        }
    )
