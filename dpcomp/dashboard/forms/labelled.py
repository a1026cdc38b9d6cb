"""The forms that start an experiment on a labelled table."""

import functools
from collections.abc import Iterable
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User

from dpcomp.algorithms import registry
from dpcomp.algorithms.ensembles.common.codes import CODES
from dpcomp.algorithms.ensembles.common.decoding import LOSSES
from dpcomp.algorithms.ensembles.common.learners import LEARNERS as BINARY_LEARNERS
from dpcomp.algorithms.resampling.kde import KERNELS
from dpcomp.bench.plan import default_labels
from dpcomp.bench.resampling.learners import LEARNERS
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.base import PlainForm, offer, spelt_as_in, text_field
from dpcomp.dashboard.links import option_text
from dpcomp.dashboard.words import title_of
from dpcomp.errors import InputError
from dpcomp.experiments.labelled import submit_labelled
from dpcomp.experiments.models import Experiment
from dpcomp.jobs.ensembles import FOLDS
from dpcomp.jobs.labelled import COLUMN_ROLES, NO_TAXONOMY, LabelledJob, LabelledOptions
from dpcomp.jobs.resampling import SITES, TEST_SHARE
from dpcomp.jobs.tasks import LABELLED, LabelledTask
from dpcomp.tables.names import columns_text, split_columns

_LIKELY_TARGETS = {"class", "label", "target", "outcome", "y"}


def _boxes(label: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )


class LabelledForm(PlainForm):
    """Each field is the option of its name."""

    task_name: ClassVar[str]
    in_place_of_split: ClassVar[tuple[str, float]]
    """The option that holds out test records without a split column, and its default."""

    target = forms.ChoiceField(label="Class column", help_text="What a classifier should predict.")
    ignore = forms.MultipleChoiceField(
        label="Leave out", required=False, widget=forms.CheckboxSelectMultiple
    )
    features = text_field("Only these features", "Even those that look poor.", "All that suit")
    split = forms.ChoiceField(
        label="Split column", required=False, help_text="It marks each row as train or test."
    )
    trials = text_field("Trials", "Runs of each combination.")
    seed = text_field("Seed", "The same seed gives the same figures.")

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dataset, self._task = dataset, LABELLED[self.task_name]
        self._columns = [each["name"] for each in dataset.summary["columns"]]
        given = self._defaults() | dict(self.initial)
        self.initial = {
            name: self._shown(name, value) for name, value in given.items() if name in self.fields
        }
        for name in self.fields.keys() & {*COLUMN_ROLES, "ignore"}:
            self._offer_columns(name)
        for name, values in self._tickable().items():
            self._offer_boxes(name, values)

    def _tickable(self) -> dict[str, Iterable[str]]:
        """The values of each option that is a row of boxes."""
        raise NotImplementedError

    def _offer_columns(self, name: str) -> None:
        blank = [("", "None")] if name in ("split", "site_column") else []
        offer(self.fields[name], [*blank, *((column, column) for column in self._columns)])

    def _offer_boxes(self, name: str, values: Iterable[str]) -> None:
        """A browser sends boxes in the page's order, and the dashboard's sweeps hold the first."""
        values = list(values)
        ticked = [each for each in dict.fromkeys(self[name].value() or ()) if each in values]
        in_order = iter(ticked)
        shown = [next(in_order) if each in ticked else each for each in values]
        offer(self.fields[name], [(each, title_of(each)) for each in shown])

    def _defaults(self) -> dict[str, Any]:
        example, columns = self.dataset.table_example, self.dataset.summary["columns"]
        if example:
            return vars(self._task.options()) | {"target": example.target, "split": example.split}
        names = [each["name"] for each in columns if each["name"].lower() != "split"]
        likely = [name for name in names if name.lower() in _LIKELY_TARGETS]
        return vars(self._task.options()) | {"target": (likely or names or [None])[-1]}

    def _shown(self, name: str, value: Any) -> Any:
        if value is None or (name, value) == ("taxonomy", NO_TAXONOMY):
            return None
        if name in COLUMN_ROLES:
            return spelt_as_in(self.dataset, value)
        if name == "ignore":
            return [spelt_as_in(self.dataset, x) for x in split_columns(self._columns, value)]
        if name == "features":
            return columns_text(self._columns, value)
        is_boxes = isinstance(self.fields[name], forms.MultipleChoiceField)
        return list(value) if is_boxes else option_text(value)

    def clean(self) -> None:
        """Read each option alone, so that all faults show at once."""
        for name, value in list(self.cleaned_data.items()):
            try:
                self._task.options.parse_strictly(**{name: value})
            except InputError as error:
                self.refuse(error)

    def _given(self) -> dict[str, Any]:
        """A blank option takes an example's own, so one that the user emptied is spelt out."""
        given, example = dict(self.cleaned_data), self.dataset.table_example
        if example and example.split and self._is_emptied("split"):
            name, default = self.in_place_of_split
            given[name] = given[name] or default
        if self._is_emptied("taxonomy"):
            given["taxonomy"] = NO_TAXONOMY
        return given

    def _is_emptied(self, name: str) -> bool:
        return name in self.data and self.cleaned_data.get(name) == ""

    def job(self) -> LabelledJob:
        options = self._task.options.parse(**self._given())
        return _plan(
            self._task, options, self.dataset, (self.dataset.created, str(self.dataset.overrides))
        )

    def submit(self, owner: User) -> Experiment:
        return submit_labelled(self.job(), self.dataset, owner)


@functools.lru_cache(maxsize=1)
def _plan(
    task: LabelledTask, options: LabelledOptions, dataset: Dataset, state: object
) -> LabelledJob:
    """Evaluating reuses the preview's reading. `state` tells apart datasets of one number."""
    return task.plan(dataset.open(), options, dataset.table_example, with_sweeps=True)


class EnsembleForm(LabelledForm):
    task_name = "ensembles"
    in_place_of_split = ("folds", FOLDS)

    epsilons = text_field("Epsilons", "The privacy levels to try. A smaller ε is more private.")
    schemes = _boxes("Schemes")
    publisher = _boxes("Publishers")
    learner = _boxes("Learners")
    code = _boxes("Codes")
    decoding = _boxes("Decoding")
    specializations = text_field("Specialisations", "How often a table is refined, as in 4, 7.")
    width = text_field("Width of a random code", "0 follows the number of classes.")
    zeros = text_field("Zeros in the sparse code", "A share, from 0 to 0.8.")
    folds = text_field("Folds", "For cross-validation, without a split column.", str(FOLDS))
    classes = text_field("Classes", "Keep the largest, or generate this many.", "All")
    attributes = text_field("Attributes", "Keep the first, or generate this many.", "All")
    size = text_field("Records", "Keep a random part, or generate this many.", "All")
    taxonomy = forms.CharField(
        label="Taxonomy",
        required=False,
        help_text="Trees over categories and bounds of numbers, as JSON. Without one, categories "
        "are flat and bounds come from the data.",
        widget=forms.Textarea(
            {
                "rows": 5,
                "spellcheck": "false",
                "placeholder": '{"categorical": {"colour": {"name": "any", "children": '
                '[{"name": "red"}, {"name": "blue"}]}},\n'
                ' "numeric_bounds": {"age": {"min": 0, "max": 120}}}',
            }
        ),
    )

    def _tickable(self) -> dict[str, Iterable[str]]:
        return {
            "schemes": registry.installed(self.task_name),
            "publisher": registry.installed("publishing"),
            "learner": BINARY_LEARNERS,
            "code": CODES,
            "decoding": LOSSES,
        }

    def _defaults(self) -> dict[str, Any]:
        example = self.dataset.table_example
        taxonomy = example and example.taxonomy_text()
        schemes = default_labels(self.task_name)
        return super()._defaults() | {"schemes": schemes, "taxonomy": taxonomy}


class ResamplingForm(LabelledForm):
    task_name = "resampling"
    in_place_of_split = ("test_share", TEST_SHARE)

    sites = text_field("Numbers of sites", "The records are dealt among them.", option_text(SITES))
    site_column = forms.ChoiceField(
        label="Or a site column", required=False, help_text="It names each row's site."
    )
    kernel = _boxes("Kernels")
    learners = _boxes("Learners")
    bandwidth = text_field("Bandwidth", "Factors on Silverman's rule, as in 0.5, 1.")
    test_share = text_field("Test share", "Held out, without a split column.", str(TEST_SHARE))

    def _tickable(self) -> dict[str, Iterable[str]]:
        return {"kernel": KERNELS, "learners": LEARNERS}

    def _defaults(self) -> dict[str, Any]:
        defaults, columns = super()._defaults(), self.dataset.summary["columns"]
        texts = [each["name"] for each in columns if each["type"] != "number"]
        return defaults | {"ignore": [name for name in texts if name != defaults["target"]]}


FORMS: dict[str, type[LabelledForm]] = {
    form.task_name: form for form in (EnsembleForm, ResamplingForm)
}


def labelled_initial(earlier: Experiment) -> dict[str, Any]:
    """Fill a form with an earlier experiment's options."""
    return {"ignore": [], **earlier.options, "target": earlier.details["target"]}
