"""The explorer's three panels for classification and resampling, from stored experiments."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Max, Q

from dpcomp.bench.task import get_task
from dpcomp.errors import blame
from dpcomp.experiments.models import Entry, Experiment, Setting
from dpcomp.explorer.labels import short_label
from dpcomp.explorer.metrics import METRICS
from dpcomp.explorer.scene import Panel, Place, Scene, distinct_titles, too_close_to_call
from dpcomp.explorer.summaries import Result, results_of
from dpcomp.explorer.view import MAX_SHAPES, Asked, NothingStoredError, chosen, keys_in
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
    """Each table's newest experiment on each target. New points come from a dataset's form."""

    def __init__(self, asked: Asked) -> None:
        self.task = asked["task"]
        self.lens, metrics = LENSES[self.task], METRICS[self.task]
        metric = chosen(metrics, asked.get("metric") or next(iter(metrics)), "metric")
        self.titles = _offered(self.task, keys_in(asked, "data")[:1])
        by_key = {each.pk: each for each in self.titles}
        self.focus = chosen(by_key, [*keys_in(asked, "data"), *by_key][0], "data")
        named = [chosen(by_key, key, "shapes") for key in keys_in(asked, "shapes")]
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
            "shapes": "" if len(self.shown) == len(self.titles) else asked.get("shapes"),
            "algorithms": "" if self.labels == self.offered_labels else ",".join(self.labels),
            "pick": asked.get("pick") if asked.get("pick") in self.labels else "",
        }
        scene = Scene(
            self.task, metric, {k: v for k, v in address.items() if v}, self._panels(), set()
        )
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
            second = _places(at_level, "learner", lambda x: {"learner": x}, self.learner)
        else:
            second = _places(
                self._of(self.focus, companions=True) or at_level, "size", lambda x: {}, None
            )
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
            Panel("domain", f"Against the {lens.second_title.lower()}", lens.second_title, second),
            Panel("shape", "Across datasets", "", third),
        ]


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
        return [each.where.get(name, 0) for name in ("classes", "attributes", "size")]

    return list({each.result.label: each.result for each in sorted(placed, key=extent)}.values())


def _offered(task: str, named: Sequence[int]) -> dict[Experiment, str]:
    leads = Experiment.objects.filter(task=task, lead=None, dataset__public=True)
    newest = leads.values("dataset", "details__target").annotate(newest=Max("pk")).values("newest")
    found = leads.select_related("dataset").order_by("-dataset__example", "dataset", "pk")
    listed = dict.fromkeys(
        [*found.filter(pk__in=newest)[: MAX_SHAPES - 1], *found.filter(pk__in=named or [0])]
    )
    if not listed:
        raise NothingStoredError("No table has been evaluated for this task on this site yet.")
    return distinct_titles(
        {
            each: each.dataset.title
            + ("" if each.dataset.example else f": {each.details['target']}")
            for each in listed
        }
    )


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
