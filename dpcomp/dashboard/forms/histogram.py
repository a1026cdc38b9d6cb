"""The form of a task on a histogram."""

from typing import Any

from django import forms

from dpcomp.dashboard.forms.base import offer
from dpcomp.dashboard.forms.options import OptionsForm
from dpcomp.errors import InputError
from dpcomp.planning.histogram_options import OF_TABLES, BinningOptions
from dpcomp.planning.histograms import Binned, bin_data
from dpcomp.planning.table_options import SchemaOptions

_GROUPS = {"number": "Numbers", "date": "Dates", "text": "Categories"}


class HistogramForm(OptionsForm):
    page_template = "histogram/form.html"
    placed: tuple[str, ...] = tuple(BinningOptions.declared())

    columns = forms.ChoiceField(label="Column")
    second_column = forms.ChoiceField(label="Second column", required=False)

    def __init__(self, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        if self.dataset.is_counts:
            for name in (*OF_TABLES, "second_column", "person", "caps", "schema"):
                self.fields.pop(name, None)
            return
        columns = self.dataset.summary["columns"]
        by_type = {
            kind: [(c["name"],) * 2 for c in columns if c["type"] == kind] for kind in _GROUPS
        }
        groups = [(_GROUPS[kind], names) for kind, names in by_type.items() if names]
        offer(self.fields["columns"], groups)
        offer(self.fields["second_column"], [("", "None"), *groups])
        offer(self.fields["weight"], [("", "None: a row is a record"), *by_type["number"]])
        names = [name for _, pairs in groups for name, _ in pairs]
        first = next((name for name in names if name != self.likely_person), names[0])
        self.initial["columns"] = self.initial["columns"] or first

    @classmethod
    def initial_from(cls, earlier: Any) -> dict[str, Any]:
        options = super().initial_from(earlier)
        columns = dict(zip(["columns", "second_column"], options["columns"], strict=False))
        return options | columns | {"algorithms": ", ".join(options["algorithms"])}

    def refuse(self, error: InputError) -> None:
        second = self.cleaned_data.get("second_column")
        is_about_second = second and str(error).startswith((second, f"Column {second!r}"))
        if error.field == "columns" and is_about_second:
            error.field = "second_column"
        super().refuse(error)

    def given(self) -> dict[str, Any]:
        chosen = [self.cleaned_data.get(name) for name in ("columns", "second_column")]
        return super().given() | {"columns": [name for name in chosen if name] or None}


class _PreviewOptions(BinningOptions, SchemaOptions):
    pass


class BinningForm(HistogramForm):
    """Only what decides the histogram, for its preview."""

    options_type = _PreviewOptions

    def binned(self) -> Binned:
        return bin_data(self.dataset.open(), options := self.options(), options.schema)
