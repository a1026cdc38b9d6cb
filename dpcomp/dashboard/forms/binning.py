"""The fields that every form on counts starts with."""

from typing import Any

from django import forms

from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.base import PlainForm, offer, spelt_as_in, text_field
from dpcomp.errors import InputError
from dpcomp.jobs.options import EPSILONS, SEED, TRIALS, Options, epsilons_text

_GROUPS = {"number": "Numbers", "date": "Dates", "text": "Categories"}
_TYPED = ("weight", "bounds", "domain", "algorithms", "epsilons", "trials", "scale", "seed")


class BinningForm(PlainForm):
    """The options that decide the histogram."""

    columns = forms.ChoiceField(label="Column")
    second_column = forms.ChoiceField(label="Second column", required=False)
    weight = forms.ChoiceField(label="Weight", required=False)
    bounds = text_field(
        "Bounds", "As in 0:100, or 17:90,1:99, or 2020-01-01:2024-06-30.", "From the data"
    )
    domain = text_field("Cells", "As in 512, or 64x64 for two columns.", "Automatic")

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dataset = dataset
        if dataset.is_counts:
            for name in ("columns", "second_column", "weight", "bounds"):
                del self.fields[name]
            return
        columns = dataset.summary["columns"]
        by_type = {
            kind: [(c["name"],) * 2 for c in columns if c["type"] == kind] for kind in _GROUPS
        }
        groups = [(_GROUPS[kind], names) for kind, names in by_type.items() if names]
        offer(self.fields["columns"], groups)
        offer(self.fields["second_column"], [("", "None"), *groups])
        weights = by_type["number"]
        offer(self.fields["weight"], [("", "None: a row is a record"), *weights])
        self.initial.setdefault("columns", groups[0][1][0][0])
        if weight := self.initial.get("weight"):
            self.initial["weight"] = spelt_as_in(dataset, weight)

    def clean(self) -> None:
        """Read each option alone, so that all faults show at once."""
        for name, value in self._given().items():
            try:
                Options.parse(**{name: value})
            except InputError as error:
                self.refuse(error)

    def refuse(self, error: InputError) -> None:
        second = self.cleaned_data.get("second_column")
        is_about_second = second and str(error).startswith((second, f"Column {second!r}"))
        if error.field == "columns" and is_about_second:
            error.field = "second_column"
        super().refuse(error)

    def options(self) -> Options:
        return Options.parse(**self._given())

    def _given(self) -> dict[str, Any]:
        chosen = [self.cleaned_data.get(name) for name in ("columns", "second_column")]
        typed = {name: self.cleaned_data.get(name) for name in _TYPED if name in self.fields}
        return {"columns": [name for name in chosen if name] or None, **typed}


class TrialsForm(BinningForm):
    epsilons = text_field(
        "Epsilons",
        "The privacy levels to try. A smaller ε is more private.",
        initial=epsilons_text(EPSILONS),
    )
    trials = text_field("Trials", "Runs of each algorithm at each ε.", initial=str(TRIALS))
    seed = text_field("Seed", "The same seed gives the same figures.", initial=str(SEED))


def initial_options(options: dict[str, Any]) -> dict[str, Any]:
    """Stored options, as these forms spell them."""
    columns = dict(zip(["columns", "second_column"], options["columns"], strict=False))
    return options | columns | {"algorithms": ", ".join(options["algorithms"])}
