"""The explorer's panels from stored experiments alone. New points come from a task's form."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Max, Q

from dpcomp.bench.statistics import nearest_level
from dpcomp.bench.task import Task, title_of
from dpcomp.catalog.models import Viewer
from dpcomp.errors import blame
from dpcomp.experiments.control import wake_experiment
from dpcomp.experiments.models import Batch, Entry, Experiment, Setting
from dpcomp.experiments.queue import UNFINISHED
from dpcomp.explorer.address import (
    MAX_SHAPES,
    Asked,
    NothingStoredError,
    chosen,
    keys_named,
    named_data,
)
from dpcomp.explorer.controls import Control, as_named, drawing_menus, single_choice, titles_by_id
from dpcomp.explorer.labels import short_label
from dpcomp.explorer.metrics import Metric
from dpcomp.explorer.scene import Backlog, Panel, Place, Scene, distinct_titles
from dpcomp.explorer.summaries import Result, results_of
from dpcomp.planning.common_options import GREATEST_EPSILON, LEAST_EPSILON
from dpcomp.spelling import as_bounded, number_text, option_text


@dataclass(frozen=True)
class Placed:
    experiment: int
    is_companion: bool
    where: Mapping[str, Any]
    result: Result


class StoredExperiments:
    """Each person's newest experiment on each table and subject, along a level and across them."""

    level_name, level_title, usual_level = "epsilon", "Epsilon (ε)", 1.0
    along, first_title, first_note = "ε", "Against privacy", ""
    choice_name = ""
    """A condition with named values. The panels hold it, as they hold the level."""
    part_names: Sequence[str] = ()
    """Conditions that cut the data down. Its largest part stands for an experiment."""
    companion = ""
    """The held experiment's companion that `middle_panels` needs."""
    place_titles: Mapping[str, str] = {"epsilon": "ε = {:g}"}

    def __init__(
        self, task: Task, metrics: Mapping[str, Metric], asked: Asked, viewer: Viewer
    ) -> None:
        metric = chosen(metrics, asked.get("metric") or next(iter(metrics)), "metric")
        self.titles = _offered(task.name, keys_named(asked), viewer)
        held, named, notes = named_data(asked, self.titles)
        self.focus = held or (named or list(self.titles))[0]
        wake_experiment(self.focus)
        # Counted first, so that a page never stops polling before its last result.
        owed = Batch.objects.filter(state__in=UNFINISHED, owner=None)
        owed = owed.filter(setting__entries__experiment__in=self.focus.family)
        self._in_background = owed.values("setting").distinct().count()
        self.shown = list(dict.fromkeys([*(named or self.titles), self.focus]))
        placed = self._stored(task.name)
        self.offered_labels = sorted({each.result.label for each in placed})
        wanted = set(asked.get("algorithms", "").split(","))
        self.labels = [x for x in self.offered_labels if x in wanted] or self.offered_labels
        self._placed = [each for each in placed if each.result.label in self.labels]
        own = [each.where for each in self.placed_in(self.focus)]
        self.levels = sorted({where[self.level_name] for where in own})
        with blame(self.level_name):
            typed = asked.get(self.level_name) or self.usual_level
            near = as_bounded(typed, self.level_title, LEAST_EPSILON, GREATEST_EPSILON)
        self.level = nearest_level(self.levels or [near], near)
        self.choices = sorted({x[self.choice_name] for x in own if self.choice_name in x})
        asked_first = (asked.get(self.choice_name), *self.choices)
        self.choice = next((each for each in asked_first if each in self.choices), None)
        address = {
            "task": task.name,
            "data": str(self.focus.pk),
            "metric": metric.name,
            self.level_name: number_text(self.level),
            self.choice_name: self.choice,
            "shapes": ",".join(str(each.pk) for each in named),
            "algorithms": "" if self.labels == self.offered_labels else ",".join(self.labels),
            "pick": asked.get("pick") if asked.get("pick") in self.labels else "",
        }
        given = {name: value for name, value in address.items() if value}
        # A task that trades two figures has no single winner.
        self.scene = Scene(
            metrics, metric, given, self._panels(), None if task.traded_against else metric, notes
        )

    def _stored(self, task: str) -> list[Placed]:
        swept = Q(experiment__lead=self.focus, experiment__options__varies=self.companion)
        entries = Entry.objects.filter(Q(experiment__in=self.shown) | swept)
        settings = Setting.objects.filter(pk__in=entries.values("setting"))
        results = {each.setting: each for each in results_of(task, settings)}
        return [
            Placed(
                lead or experiment,
                bool(lead),
                {**conditions, "epsilon": results[setting].epsilon},
                replace(results[setting], label=short_label(task, label)),
            )
            for experiment, lead, setting, label, conditions in entries.values_list(
                "experiment", "experiment__lead", "setting", "label", "conditions"
            )
            if setting in results
        ]

    def placed_in(self, experiment: Experiment, *, companion: bool = False) -> list[Placed]:
        wanted = (experiment.pk, companion)
        return [each for each in self._placed if (each.experiment, each.is_companion) == wanted]

    def middle_panels(self, at_level: Sequence[Placed]) -> list[Panel]:
        return []

    def _panels(self) -> list[Panel]:
        def at_choice(experiment: Experiment) -> list[Placed]:
            placed = self.placed_in(experiment)
            return [each for each in placed if each.where.get(self.choice_name) == self.choice]

        def at_level(placed: Sequence[Placed]) -> list[Placed]:
            return [each for each in placed if each.where[self.level_name] == self.level]

        along = self.places(at_choice(self.focus), self.level_name, self.level)
        across = [
            Place(title, title, {"data": str(each.pk)}, each == self.focus, results)
            for each in self.shown
            for title, results in [(self.titles[each], self._results(at_level(at_choice(each))))]
        ]
        return [
            Panel("signal", self.first_title, self.level_title, along, self.first_note),
            *self.middle_panels(at_level(self.placed_in(self.focus))),
            Panel("shape", "Across datasets", "", across),
        ]

    def places(self, placed: Sequence[Placed], name: str, held: Any = None) -> list[Place]:
        """Along a condition. With a `held` value, a click holds another."""
        groups = defaultdict(list)
        for each in placed:
            if name in each.where:
                groups[each.where[name]].append(each)
        places = []
        for x, members in sorted(groups.items()):
            title = self.place_titles.get(name, "{}").format(x)
            if (epsilon := members[0].result.epsilon) and name != "epsilon":
                title += f", at ε = {epsilon:g}"
            holds = {} if held is None else {name: option_text(x)}
            places.append(Place(x, title, holds, x == held, self._results(members)))
        return places

    def _results(self, placed: Sequence[Placed]) -> list[Result]:
        by_size = sorted(placed, key=lambda x: [x.where.get(name, 0) for name in self.part_names])
        return list({each.result.label: each.result for each in by_size}.values())

    def controls(self) -> dict[str, Any]:
        address, tables = self.scene.address, titles_by_id(self.titles)
        menus = [single_choice(address, "data", "Dataset", tables)]
        if self.choice:
            name, titles = self.choice_name, {each: title_of(each) for each in self.choices}
            menus.append(single_choice(address, name, name.capitalize(), titles))
        levels = {number_text(level): f"{level:g}" for level in self.levels or [self.level]}
        return {
            "menus": menus + drawing_menus(self.scene, self.labels),
            "sliders": [single_choice(address, self.level_name, self.level_title, levels)],
            "lists": [
                Control("shapes", "Datasets", tables, [str(each.pk) for each in self.shown]),
                Control("algorithms", "Algorithms", as_named(self.offered_labels), self.labels),
            ],
        }

    def state(self) -> dict[str, Any]:
        return {"backlog": Backlog(awaited=0, background=self._in_background)}


def _offered(task: str, named: Sequence[int], viewer: Viewer) -> dict[Experiment, str]:
    """The examples' own come first, so that nobody's experiment takes the place of one."""
    leads = Experiment.objects.visible_to(viewer).filter(task=task, lead=None)
    subject = ("details__target", "details__columns", "details__changed", "options__columns")
    groups = leads.values("dataset", "owner", *subject)
    newest = leads.filter(pk__in=groups.annotate(newest=Max("pk")).values("newest"))
    examples = [*newest.filter(owner=None).order_by("dataset", "pk")[: MAX_SHAPES - 1]]
    others = newest.exclude(owner=None).select_related("owner").order_by("-pk")
    asked_for = leads.filter(pk__in=named or [0]).select_related("owner").order_by("pk")
    listed = dict.fromkeys([*examples, *others[: MAX_SHAPES - 1 - len(examples)], *asked_for])
    if not listed:
        raise NothingStoredError("No table has been evaluated for this task on this site yet.")
    return distinct_titles({each: _title(each) for each in listed})


def _title(experiment: Experiment) -> str:
    title, owner = experiment.dataset.title, experiment.owner
    subject = f": {experiment.subject}" if experiment.subject else ""
    return f"{title}{subject}, by {owner.username}" if owner else title
