"""The form that starts an experiment. Its fields are made from the task's options."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict

from dpcomp.bench.options import Option, Options
from dpcomp.bench.plan import default_labels
from dpcomp.bench.task import Task
from dpcomp.catalog.models import Dataset
from dpcomp.dashboard.forms.base import PlainForm
from dpcomp.errors import InputError
from dpcomp.experiments.site_task import site_of
from dpcomp.experiments.submit import check_size, submit_run
from dpcomp.planning.common_options import TaskOptions
from dpcomp.planning.planner import options_of
from dpcomp.planning.runs import PlannedRun
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.spelling import as_items
from dpcomp.tables.identifiers import repeating_identifier
from dpcomp.tables.names import find_column, split_columns
from dpcomp.tables.table import Table

_ROW_OF_WIDGET = {"checkbox": 0, "checkboxselectmultiple": 0, "textarea": 2}


@dataclass(frozen=True)
class Tab:
    """A form on a dataset's page."""

    name: str
    title: str
    purpose: str
    task: Task
    form: type["OptionsForm"]


class OptionsForm(PlainForm):
    """An option gets a field unless the class has one. Its template shows those not `placed`."""

    page_template = "task/form.html"
    placed: tuple[str, ...] = ()
    options_type: type[Options] | None = None
    """In place of the task's."""

    def __init__(self, task: Task, dataset: Dataset, user: User, *args: Any, **more: Any) -> None:
        super().__init__(*args, **more)
        self.task, self.dataset, self.user, self.tab_name = task, dataset, user, self.tab(task).name
        self.kind = self.options_type or options_of(task)
        self.declared = {name: x for name, x in self.kind.declared().items() if not x.is_local}
        if task.guarantee is Guarantee.NONE:
            self.declared.pop("epsilons", None)
        given = self.defaults() | dict(self.initial)
        generated = {name: x for name, x in self.declared.items() if name not in self.fields}
        self.initial = given | {name: self._shown(x, given[name]) for name, x in generated.items()}
        for name, each in generated.items():
            self.fields[name] = self._field(each)

    @classmethod
    def tab(cls, task: Task) -> Tab:
        return Tab(task.name, task.title, task.purpose, task, cls)

    @classmethod
    def earlier(cls, dataset: Dataset, user: User, number: int) -> Any:
        """What a form of this kind started before, if it is still there."""
        return dataset.experiments.visible_to(user).filter(lead=None, pk=number).first()

    @classmethod
    def initial_from(cls, earlier: Any) -> dict[str, Any]:
        return dict(earlier.options)

    @classmethod
    def refused_upload(cls, request: HttpRequest, form: forms.Form) -> HttpResponse | None:
        """If a page other than the home page uploads files for it, that page again."""
        return None

    @functools.cached_property
    def likely_person(self) -> str | None:
        """For a form that can protect people: the column that seems to name them."""
        table = self.dataset.open() if "person" in self.declared else None
        return repeating_identifier(table) if isinstance(table, Table) else None

    def defaults(self) -> dict[str, Any]:
        """Columns that must be chosen start as the table's first ones of numbers."""
        columns = sorted(self.dataset.summary["columns"], key=lambda x: x["type"] != "number")
        needed = [name for name, each in self.declared.items() if _is_needed_column(each)]
        chosen = dict(zip(needed, (each["name"] for each in columns), strict=False))
        return {name: each.default for name, each in self.declared.items()} | chosen

    def _shown(self, each: Option, value: Any) -> Any:
        if value is None:
            return None
        if each.control == "column":
            return spelt_as_in(self.dataset, value)
        if each.control == "columns":
            named = split_columns(self.dataset.column_names, value)
            return [spelt_as_in(self.dataset, name) for name in named]
        if each.among and each.is_list:
            return as_items(value)
        return str(value) == "True" if each.item_type is bool else each.text(value)

    def _field(self, each: Option) -> forms.Field:
        about: dict[str, Any] = {"label": each.title, "help_text": each.help, "required": False}
        unset, columns = each.unset[:1].upper() + each.unset[1:], self.dataset.column_names
        if each.control == "column":
            choices = [("", unset)] * bool(unset) + [(name, name) for name in columns]
            about["required"] = not unset
            return forms.ChoiceField(choices=choices, **about)
        if each.control == "columns":
            return _boxes({name: name for name in columns}, **about)
        if each.among and each.is_list:
            return _boxes(
                self._in_ticked_order(each),
                **about | {"required": bool(each.default or each.unset) and not each.may_be_blank},
            )
        if each.among:
            choices = [("", unset)] * (each.default is None) + [(x, x) for x in each.choices]
            return forms.ChoiceField(choices=choices, **about)
        if each.item_type is bool:
            return forms.BooleanField(**about)
        if each.name == "algorithms":
            some = ", ".join(default_labels(self.task.name)[:4])
            about["help_text"] = f"Their names, such as {some}."
        attributes = {"placeholder": unset, "spellcheck": "false"}
        if each.control == "long text":
            return forms.CharField(widget=forms.Textarea(attributes | {"rows": 5}), **about)
        return forms.CharField(widget=forms.TextInput(attributes), **about)

    def _in_ticked_order(self, each: Option) -> dict[str, str]:
        """A browser sends boxes in the page's order, and a dashboard may hold the first."""
        given = self.data.getlist(each.name) if isinstance(self.data, QueryDict) else None
        chosen = dict.fromkeys(given or self.initial[each.name] or ())
        ticked = [name for name in chosen if name in each.choices]
        in_order = iter(ticked)
        shown = [next(in_order) if name in ticked else name for name in each.choices]
        return {name: self.task.titles.get(name, name) for name in shown}

    def _unplaced(self, *, is_essential: bool) -> list[forms.BoundField]:
        return [
            self[name]
            for name, each in self.declared.items()
            if name in self.fields and name not in self.placed
            if is_essential == (each.is_essential or each.is_required or _is_needed_column(each))
        ]

    def essential_fields(self) -> list[forms.BoundField]:
        return self._unplaced(is_essential=True)

    def further_fields(self) -> list[list[forms.BoundField]]:
        """In rows: boxes, single values, long texts, and those that most tasks have."""
        rows: list[list[forms.BoundField]] = [[], [], [], []]
        for field in self._unplaced(is_essential=False):
            usual = 3 if field.name in TaskOptions.declared() else 1
            rows[_ROW_OF_WIDGET.get(field.widget_type, usual)].append(field)
        return list(filter(None, rows))

    def given(self) -> dict[str, Any]:
        """What was sent, by option."""
        sent = {name: x for name, x in self.cleaned_data.items() if name in self.declared}
        return {name: x for name, x in sent.items() if x != [] or not self.declared[name].among}

    def clean(self) -> None:
        """Read each option alone, so that all faults show at once."""
        for name, value in self.given().items():
            try:
                self.kind.parse_strictly(**{name: value})
            except InputError as error:
                if error.field == name:
                    self.refuse(error)

    def options(self) -> Any:
        return self.kind.parse(**self.given())

    def plan(self) -> PlannedRun:
        return site_of(self.task.name).plan(self.dataset, self.options())

    def submit(self) -> Any:
        """Returns what it started, which has a page."""
        check_size((run := self.plan()).plan)
        return submit_run(run, self.dataset, self.user)


def _is_needed_column(each: Option) -> bool:
    return each.control == "column" and not each.unset


def _boxes(titles: Mapping[str, str], **about: Any) -> forms.Field:
    return forms.MultipleChoiceField(
        choices=list(titles.items()),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
        **about,
    )


def spelt_as_in(dataset: Dataset, column: str) -> str:
    """The API takes a column in any letter case, and a menu needs the table's own."""
    try:
        return find_column(dataset.column_names, column)
    except InputError:
        return column
