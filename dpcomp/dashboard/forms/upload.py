"""The form that takes a file, and the fields that override how it is read."""

from typing import Any

from django import forms

from dpcomp.catalog.models import Dataset
from dpcomp.catalog.uploads import MAX_UPLOAD_BYTES, TOO_LARGE
from dpcomp.dashboard.forms.base import PlainForm, text_field
from dpcomp.planning.overrides import DATE_ORDERS, DECIMALS, OVERRIDES
from dpcomp.tables.reading import OF_LAYOUT, OF_TEXT

_MENUS = {"decimal": DECIMALS, "dates": DATE_ORDERS}
_LABELS = {"decimal": "Decimal mark", "dates": "Order of dates", "missing": "Missing values"}
_UNUSED = {"text": ("sheet",), "workbook": OF_TEXT}


class ReadingForm(PlainForm):
    def __init__(self, *args: Any, stored: Dataset | None = None, **kwargs: Any) -> None:
        """With a `stored` dataset, the fields that apply to its file, as they were last sent."""
        super().__init__(*args, initial=stored and stored.overrides, **kwargs)
        found = stored.summary.get("reading") if stored else None
        menus = {
            name: {word: f"{word}: {example}" for word, example in examples.items()}
            for name, examples in _MENUS.items()
        }
        if found and "sheets" in found:
            menus["sheet"] = {name: name for name in found["sheets"]}
        for name, override in OVERRIDES.items():
            if found and name in _UNUSED.get(found.get("format", "text"), OF_LAYOUT):
                continue
            label = _LABELS.get(name, name.replace("_", " ").capitalize())
            if name not in menus:
                self.fields[name] = field = text_field(label, override.meaning, "Automatic")
                field.strip = name != "separator"
                continue
            # An entry keeps the spelling that chose it, such as 3 for the third sheet.
            typed = self.initial.get(name)
            meant = typed and (
                found["sheet"] if found and name == "sheet" else override.parse(typed)
            )
            entries = [
                (typed if word == meant else word, text) for word, text in menus[name].items()
            ]
            self.fields[name] = forms.ChoiceField(
                label=label, choices=[("", "Automatic"), *entries], required=False
            )

    def reading_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in OVERRIDES if name in self.fields]

    @property
    def is_in_use(self) -> bool:
        return any(field.errors or field.value() for field in self.reading_fields())


class UploadForm(ReadingForm):
    file = forms.FileField(
        label="Your table",
        help_text=(
            "CSV, Excel, Parquet, Stata, SPSS, SAS, JSON Lines or ARFF, zipped or not. "
            "A .npy of counts works too."
        ),
        widget=forms.FileInput({"data-most-bytes": MAX_UPLOAD_BYTES, "data-too-large": TOO_LARGE}),
        error_messages={
            "required": "Choose a file to upload.",
            "empty": "The file is empty. Choose one that has a header and some rows.",
        },
    )
