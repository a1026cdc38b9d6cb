"""The explorer's three panels for classification and resampling, from stored experiments."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Max, Q

from dpcomp.bench.task import get_task
from dpcomp.catalog.models import Viewer
from dpcomp.errors import blame
from dpcomp.experiments.models import Entry, Experiment, Setting
from dpcomp.explorer.labels import short_label
from dpcomp.explorer.metrics import METRICS
from dpcomp.explorer.scene import Panel, Place, Scene, distinct_titles, too_close_to_call
from dpcomp.explorer.summaries import Result, results_of
from dpcomp.explorer.view import (
    MAX_SHAPES,
    Asked,
    NothingStoredError,
    chosen,
    keys_named,
    named_data,
)
from dpcomp.jobs.options import GREATEST_EPSILON, LEAST_EPSILON, nearest_level, number_text
from dpcomp.jobs.typed import number


@dataclass(frozen=True)
class Lens:
    level: str
    """What the first panel varies, and the other two hold."""
    level_title: str
    usual_level: float
    second: str
    second_title: str


_TITLES = {"epsilon": "ε = {:g}", "sites": "{} sites", "size": "{:,} records", "learner": "{}"}
_PARTS = ("classes", "attributes", "size")
LENSES = {
    "ensembles": Lens("epsilon", "Epsilon (ε)", 3, "size", "Records"),
    "resampling": Lens("sites", "Sites", 4, "learner", "Learner"),
}


@dataclass(frozen=True)
class _Placed:
    experiment: int
    is_companion: bool
    where: Mapping[str, Any]
    result: Result


class LabelledLook:
    """Each person's newest experiment on each table and target. New points come from a form."""

    def __init__(self, asked: Asked, viewer: Viewer) -> None:
        self.task = asked["task"]
        self.lens, metrics = LENSES[self.task], METRICS[self.task]
        metric = chosen(metrics, asked.get("metric") or next(iter(metrics)), "metric")
        self.titles = _offered(self.task, keys_named(asked), viewer)
        held, named, notes = named_data(asked, self.titles)
        self.focus = held or (named or list(self.titles))[0]
        self.shown = list(dict.fromkeys([*(named or self.titles), self.focus]))

        placed = _placed(self.task, self.shown, self.focus)
        self.offered_labels = sorted({each.result.label for each in placed})
        wanted = set(asked.get("algorithms", "").split(","))
        self.labels = [x for x in self.offered_labels if x in wanted] or self.offered_labels
        self._placed = [each for each in placed if each.result.label in self.labels]
        self._own = self._of(self.focus)
        self.levels = sorted({each.where[self.lens.level] for each in self._own})
        with blame(self.lens.level):
            near = number(self.lens.level_title, LEAST_EPSILON, GREATEST_EPSILON)(
                asked.get(self.lens.level) or self.lens.usual_level
            )
        self.level = nearest_level(self.levels or [near], near)
        self.learners = sorted({x.where["learner"] for x in self._own if "learner" in x.where})
        known = [x for x in (asked.get("learner"), *self.learners) if x in self.learners]
        self.learner = next(iter(known), None)

        address = {
            "task": self.task,
            "data": str(self.focus.pk),
            "metric": metric.name,
            self.lens.level: number_text(self.level),
            "learner": self.learner,
            "shapes": ",".join(str(each.pk) for each in named),
            "algorithms": "" if self.labels == self.offered_labels else ",".join(self.labels),
            "pick": asked.get("pick") if asked.get("pick") in self.labels else "",
        }
        given = {name: value for name, value in address.items() if value}
        scene = Scene(self.task, metric, given, self._panels(), set(), notes)
        # A task that trades two figures has no single winner.
        if scene.held and not get_task(self.task).traded_against:
            scene = replace(scene, competitive=too_close_to_call(scene.held.results, metric))
        self.scene = scene

    def _of(self, experiment: Experiment, *, companions: bool = False) -> list[_Placed]:
        wanted = (experiment.pk, companions)
        return [each for each in self._placed if (each.experiment, each.is_companion) == wanted]

    def _panels(self) -> list[Panel]:
        lens, name = self.lens, self.lens.level
        learned = [each for each in self._own if each.where.get("learner") == self.learner]
        first = _places(learned, name, lambda x: {name: number_text(x)}, self.level)
        at_level = [each for each in self._own if each.where[name] == self.level]
        if self.learner:
            second, note = _places(at_level, "learner", lambda x: {"learner": x}, self.learner), ""
        else:
            second, note = self._by_size(at_level)
        third = []
        for experiment in self.shown:
            held = (self.level, self.learner)
            there = [
                x for x in self._of(experiment) if (x.where[name], x.where.get("learner")) == held
            ]
            title, holds = self.titles[experiment], {"data": str(experiment.pk)}
            third.append(Place(title, title, holds, experiment == self.focus, _results(there)))
        return [
            Panel(
                "signal",
                f"Against {'privacy' if name == 'epsilon' else name}",
                lens.level_title,
                first,
            ),
            Panel(
                "domain",
                f"Against the {lens.second_title.lower()}",
                lens.second_title,
                second,
                note,
            ),
            Panel("shape", "Across datasets", "", third),
        ]

    def _by_size(self, at_level: Sequence[_Placed]) -> tuple[list[Place], str]:
        """At the held epsilon. A companion cuts the whole table down, at one epsilon alone."""
        is_whole = not any(each.where.keys() & set(_PARTS) for each in at_level)
        swept = self._of(self.focus, companions=True) if is_whole else []
        swept *= len({each.where["size"] for each in swept}) > 1
        epsilon = swept[0].result.epsilon if swept else None
        places = _places(swept if epsilon == self.level else at_level, "size", lambda x: {}, None)
        if len(places) > 1:
            return places, f"At ε = {self.level:g}."
        note = f"At ε = {self.level:g}, this experiment does not vary the number of records."
        if epsilon not in (None, self.level):
            note += f" It does at ε = {epsilon:g}."
        return places, note


def _places(
    placed: Sequence[_Placed], name: str, holds: Callable[[Any], dict[str, str]], held: Any
) -> list[Place]:
    groups = defaultdict(list)
    for each in placed:
        if name in each.where:
            groups[each.where[name]].append(each)
    places = []
    for x, members in sorted(groups.items()):
        epsilon = members[0].result.epsilon
        title = _TITLES[name].format(x) + (
            f", at ε = {epsilon:g}" if epsilon and name != "epsilon" else ""
        )
        places.append(Place(x, title, holds(x), x == held, _results(members)))
    return places


def _results(placed: Sequence[_Placed]) -> list[Result]:
    """Where an experiment also varies the part of the table, the largest part stands for it."""

    def extent(each: _Placed) -> list[int]:
        return [each.where.get(name, 0) for name in _PARTS]

    return list({each.result.label: each.result for each in sorted(placed, key=extent)}.values())


def _offered(task: str, named: Sequence[int], viewer: Viewer) -> dict[Experiment, str]:
    """The examples' own come first, so that nobody's experiment takes the place of one."""
    leads = Experiment.objects.visible_to(viewer).filter(task=task, lead=None)
    groups = leads.values("dataset", "owner", "details__target")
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
    return f"{title}: {experiment.details['target']}, by {owner.username}" if owner else title


def _placed(task: str, shown: Sequence[Experiment], focus: Experiment) -> list[_Placed]:
    by_size = Q(experiment__lead=focus, experiment__options__varies="grid")
    entries = Entry.objects.filter(Q(experiment__in=shown) | by_size)
    settings = Setting.objects.filter(pk__in=entries.values("setting"))
    results = {each.setting: each for each in results_of(task, settings)}
    return [
        _Placed(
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
