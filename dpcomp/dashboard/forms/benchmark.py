"""The two ways to define a benchmark on a page: field by field, or from a file."""

import shlex
from typing import Any

from django import forms
from django.contrib.auth.models import User

from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Dataset
from dpcomp.contests.defining import read_definition, usable_datasets
from dpcomp.dashboard.forms.base import PlainForm, offer, text_field
from dpcomp.errors import InputError, refusing
from dpcomp.planning.benchmarks import benchmark_sets
from dpcomp.planning.common_options import TaskOptions, parse_delta
from dpcomp.privacy.guarantees import Guarantee


class BenchmarkForm(PlainForm):
    name = text_field("Its name", "With a version. It never changes afterwards.", "clinic-ages-v1")
    title = text_field("Its title", "", "The name")
    task = forms.ChoiceField(label="Task")
    public = forms.MultipleChoiceField(
        label="Public data",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )
    hidden = forms.MultipleChoiceField(
        label="Hidden data",
        help_text="For a contest. It is used only at the close, and nobody else sees its name.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    options = text_field(
        "Options", "For every case, as the task's command takes them.", "--columns age --domain 64"
    )
    epsilons = text_field("Epsilons", "Each dataset is met at each of these.", initial="0.1, 1")
    delta = text_field("Delta", "With it, Gaussian noise competes too.", "None")
    trials = forms.IntegerField(label="Trials for each case", initial=50)
    score = forms.ChoiceField(label="Score", required=False)

    def __init__(self, owner: User, *args: Any) -> None:
        super().__init__(*args)
        datasets, sets = usable_datasets(owner).order_by("example", "-pk"), benchmark_sets()
        offer(self.fields["task"], [(name, get_task(name).title) for name in sets])
        offer(self.fields["public"], [(x.pk, _label(x)) for x in datasets])
        offer(self.fields["hidden"], [(x.pk, _label(x)) for x in datasets.filter(public=False)])
        scores = [
            (score, f"{get_task(task).title}: {words}")
            for task, own in sets.items()
            for score, words in own.scores.items()
        ]
        offer(self.fields["score"], [("", "The task's usual one"), *scores])

    def definition(self) -> dict[str, Any]:
        given = self.cleaned_data
        levels = TaskOptions.parse_strictly(epsilons=given["epsilons"]).epsilons
        has_levels = get_task(given["task"]).guarantee is not Guarantee.NONE
        data = [{"source": key} for key in given["public"]]
        return {
            **{name: given[name] for name in ("title", "task", "trials", "score") if given[name]},
            "name": given["name"].lower(),
            "data": data + [{"source": key, "hidden": True} for key in given["hidden"]],
            "options": _options(given["options"]),
            "epsilons": list(levels) if has_levels else [],
            "delta": parse_delta(given["delta"]) if given["delta"] else 0,
        }


def _label(dataset: Dataset) -> str:
    return dataset.source if dataset.example else f"{dataset.source} ({dataset.pk})"


def _options(text: str) -> dict[str, str]:
    wrong = "Give options as on the command line, such as --columns age --domain 64."
    with refusing(wrong, ValueError):
        words = shlex.split(text)
    options: dict[str, str] = {}
    while words:
        name, has_value, value = (word := words.pop(0)).removeprefix("--").partition("=")
        if not word.startswith("--") or name in options:
            raise InputError(wrong, "options")
        is_flag = not words or words[0].startswith("--")
        options[name] = value if has_value else "yes" if is_flag else words.pop(0)
    return options


class BenchmarkFileForm(PlainForm):
    file = forms.FileField(
        label="A benchmark's file",
        help_text="TOML or JSON, as dpcomp benchmark takes it. Upload its data files first.",
        error_messages={"required": "Choose a file.", "empty": "The file is empty."},
    )

    def definition(self) -> dict[str, Any]:
        return read_definition(self.cleaned_data["file"])
