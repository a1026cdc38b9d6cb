"""The explorer's menus and sliders. Each names the part of the address that it changes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.dashboard.words import title_of
from dpcomp.experiments.models import Experiment
from dpcomp.explorer.labelled_scene import LabelledLook
from dpcomp.explorer.metrics import METRICS
from dpcomp.explorer.range_scene import RangeLook
from dpcomp.explorer.scene import Scene, distinct_titles
from dpcomp.explorer.spots import SCALES
from dpcomp.explorer.view import OWN_SCALE, View
from dpcomp.jobs.options import number_text

TASKS = {
    "ranges-1d": "Range queries, 1D",
    "ranges-2d": "Range queries, 2D",
    "ensembles": title_of("ensembles"),
    "resampling": title_of("resampling"),
}


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    choices: Mapping[str, str]
    """Titles by value."""
    chosen: Sequence[str]
    help: str = ""

    @property
    def position(self) -> int:
        return list(self.choices).index(self.chosen[0])

    @property
    def title(self) -> str:
        return self.choices[self.chosen[0]]

    @property
    def stops(self) -> list[tuple[str, str]]:
        return list(self.choices.items())


def _one(
    address: Mapping[str, str], name: str, label: str, choices: Mapping[str, str], why: str = ""
) -> Control:
    return Control(name, label, choices, [address.get(name, "")], why)


def _by_key(titles: Mapping[Any, str]) -> dict[str, str]:
    return {str(each.pk): title for each, title in titles.items()}


def _as_named(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def _how_drawn(scene: Scene, labels: Sequence[str]) -> list[Control]:
    metrics = {name: metric.title for name, metric in METRICS[scene.task].items()}
    return [
        _one(scene.address, "metric", "Metric", metrics),
        _one(scene.address, "pick", "Highlight", {"": "None"} | _as_named(labels)),
    ]


def question_menus(view: View) -> list[Control]:
    """Those that the findings share with the figures."""
    workloads = {key: each.title for key, each in view.offered_workloads.items()}
    return [
        _one(view.address, "task", "Task", TASKS),
        _one(view.address, "workload", "Workload", workloads),
    ]


def range_controls(look: RangeLook) -> dict[str, Any]:
    view, address = look.view, look.scene.address
    shapes = _by_key(distinct_titles({shape: str(shape) for shape in view.offered_shapes}))
    seen = Experiment.objects.visible_to(view.atlas.viewer)
    stored = view.focus.cases.filter(experiments__in=seen).values_list("scale", flat=True)
    sizes = sorted(filter(None, {*SCALES, *stored, view.scale}))
    scales = {OWN_SCALE: "as they are"} | {str(size): f"{size:,}" for size in sizes}
    epsilons = {number_text(epsilon): f"{epsilon:g}" for epsilon in look.epsilons}
    domains = {domain: domain.replace("x", " × ") for domain in view.domains}
    task, workload = question_menus(view)
    return {
        "menus": [
            task,
            _one(address, "data", "Dataset", shapes),
            workload,
            *_how_drawn(look.scene, view.labels),
        ],
        "sliders": [
            _one(address, "epsilon", "Epsilon", epsilons, "Smaller is more private."),
            _one(address, "scale", "Records", scales, "Drawn afresh from each dataset's shape."),
            _one(address, "domain", "Cells", domains, "Other datasets take their nearest size."),
        ],
        "lists": [
            Control("shapes", "Datasets", shapes, [str(shape.pk) for shape in view.ticked]),
            Control(
                "algorithms",
                "Algorithms",
                _as_named(sorted({*view.offered_labels, *view.labels})),
                view.labels,
                "Identity and Uniform always stay, as baselines.",
            ),
        ],
    }


def labelled_controls(look: LabelledLook) -> dict[str, Any]:
    address, tables = look.scene.address, _by_key(look.titles)
    menus = [_one(address, "task", "Task", TASKS), _one(address, "data", "Dataset", tables)]
    if look.learner:
        menus.append(_one(address, "learner", "Learner", {x: title_of(x) for x in look.learners}))
    levels = {number_text(level): f"{level:g}" for level in look.levels or [look.level]}
    return {
        "menus": menus + _how_drawn(look.scene, look.labels),
        "sliders": [_one(address, look.lens.level, look.lens.level_title, levels)],
        "lists": [
            Control("shapes", "Datasets", tables, [str(each.pk) for each in look.shown]),
            Control("algorithms", "Algorithms", _as_named(look.offered_labels), look.labels),
        ],
    }
