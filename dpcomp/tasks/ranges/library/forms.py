"""The forms that share a workload, and that design a synthetic dataset."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.algorithms.ranges.common.workloads import RANDOM_DEFAULTS
from dpcomp.algorithms.registry import join_label
from dpcomp.catalog.models import SharedWorkload
from dpcomp.dashboard.forms.base import PlainForm, text_field
from dpcomp.tasks.ranges.designs import KINDS, Design
from dpcomp.tasks.ranges.library.contributions import MAX_NAME, share_file, share_generator

_FIRST_DESIGN: list[dict[str, Any]] = [
    {"kind": "bell", "x": 30, "y": 60, "width": 30, "weight": 6},
    {"kind": "spikes", "x": 75, "y": 30, "width": 40, "weight": 1},
    {},
    {},
]


class _NamedForm(PlainForm):
    name = forms.CharField(label="Name", required=False, max_length=MAX_NAME)


class GeneratorForm(_NamedForm):
    prefix = "generator"

    queries = forms.IntegerField(label="Ranges", initial=500, min_value=1)
    shortest = forms.IntegerField(
        label="Shortest, in % of a side", initial=0, min_value=0, max_value=100
    )
    longest = forms.IntegerField(
        label="Longest, in % of a side", initial=10, min_value=0, max_value=100
    )
    seed = forms.IntegerField(label="Seed", initial=0, min_value=0)

    def submit(self, owner: User) -> SharedWorkload:
        given = self.cleaned_data
        label = join_label("random", {name: given[name] for name in RANDOM_DEFAULTS})
        return share_generator(given["name"], label, owner)


class RangesFileForm(_NamedForm):
    prefix = "file"

    file = forms.FileField(
        label="Ranges",
        help_text="CSV of cell numbers from 0, ends included: lo,hi or lo0,hi0,lo1,hi1.",
    )
    domain = text_field("Cells", "The domain that they are for, as in 256 or 32x32.", initial="256")

    def submit(self, owner: User) -> SharedWorkload:
        given = self.cleaned_data
        return share_file(given["name"], given["file"], given["domain"], owner)


def _slider(label: str, initial: int, least: int, most: int = 100) -> forms.IntegerField:
    widget = forms.NumberInput({"type": "range"})
    return forms.IntegerField(
        label=label, initial=initial, min_value=least, max_value=most, widget=widget
    )


class DesignForm(_NamedForm):
    domain = text_field("Cells", "As in 1024, or 64x64 for 2D.", initial="1024")
    records = text_field("Records", "How many to draw.", initial="100000")
    seed = text_field("Seed", "It places the spikes, and draws the records.", initial="0")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        kinds = [("", "None"), *((kind, f"{kind}: {look}") for kind, look in KINDS.items())]
        for number, part in enumerate(_FIRST_DESIGN, 1):
            fields = {
                "kind": forms.ChoiceField(
                    label=f"Shape {number}", choices=kinds, initial=part.get("kind"), required=False
                ),
                "x": _slider("Across", part.get("x", 50), 0),
                "y": _slider("Up", part.get("y", 50), 0),
                "width": _slider("Width", part.get("width", 20), 1),
                "weight": _slider("Weight", part.get("weight", 3), 1, 10),
            }
            self.fields.update({f"{name}{number}": field for name, field in fields.items()})

    def parts(self) -> list[dict[str, forms.BoundField]]:
        names = ("kind", "x", "y", "width", "weight")
        numbers = range(1, len(_FIRST_DESIGN) + 1)
        return [{name: self[f"{name}{number}"] for name in names} for number in numbers]

    def design(self) -> Design:
        given = self.cleaned_data
        values = [
            {name: given[field.name] for name, field in part.items()} for part in self.parts()
        ]
        labels = [join_label(kind, part) for part in values if (kind := part.pop("kind"))]
        return Design.parse(labels, given["domain"], given["records"], given["seed"] or 0)
