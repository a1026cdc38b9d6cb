"""What a visitor chose to look at, as an address spells it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from dpcomp.algorithms import registry
from dpcomp.errors import InputError, blame
from dpcomp.explorer.index import index_new
from dpcomp.explorer.labels import BASELINES, RANGES, offered_labels, short_label
from dpcomp.explorer.metrics import METRICS, Metric
from dpcomp.explorer.models import Shape
from dpcomp.explorer.spots import (
    DOMAINS,
    EPSILON,
    LADDER,
    SCALE,
    Atlas,
    Spot,
    Want,
    WorkloadChoice,
    all_workloads,
    usual_workload,
)
from dpcomp.jobs.options import (
    GREATEST_EPSILON,
    LEAST_EPSILON,
    SEED,
    number_text,
    parse_algorithms,
    parse_domain,
    parse_scale,
    parse_seed,
)
from dpcomp.jobs.typed import number
from dpcomp.tables.histogram import domain_text, fit_domain

RANGE_TASKS = {"ranges-1d": 1, "ranges-2d": 2}
OWN_SCALE = "own"
MAX_SHAPES, MAX_LABELS = 24, 40

_OFFERED_SHAPES, _NEWEST_SHOWN = 200, 8
_FIRST_LOOK = ("adult-capital-gain", "world-cities")

Asked = Mapping[str, str]
"""An address's parameters. A list is joined by commas."""
_Choice = TypeVar("_Choice")


class NothingStoredError(InputError):
    http_status = 404


@dataclass(frozen=True)
class View:
    task: str
    metric: Metric
    workload: WorkloadChoice
    focus: Shape
    shapes: Sequence[Shape]
    labels: Sequence[str]
    scale: int | None
    epsilon: float
    domain: str
    seed: int
    pick: str

    atlas: Atlas
    offered_workloads: Mapping[str, WorkloadChoice]
    offered_shapes: Sequence[Shape]
    offered_labels: Mapping[str, bool]

    def spot_of(self, shape: Shape, domain: str | None = None) -> Spot:
        return self.atlas.spot(shape, domain or self.domain, self.workload, self.scale)

    @property
    def held(self) -> Spot:
        return self.spot_of(self.focus)

    @property
    def domains(self) -> list[str]:
        return [self.workload.domain] if self.workload.domain else self.atlas.domains(self.focus)

    @property
    def wants(self) -> list[Want]:
        """All that the three figures show. The held spot comes first."""
        others = [*(self.spot_of(self.focus, each) for each in self.domains)]
        others += map(self.spot_of, self.shapes)
        return [
            Want(self.held, sorted({*LADDER, self.epsilon})),
            *(Want(spot, [self.epsilon]) for spot in dict.fromkeys(others) if spot != self.held),
        ]

    @property
    def address(self) -> dict[str, str]:
        """Lists are left out while they are the defaults, so that new entries join them."""
        usual_labels = {label for label, is_usual in self.offered_labels.items() if is_usual}
        usual_shapes = _shown(_usual(self.offered_shapes), self.focus, self.atlas, self.workload)
        shapes = ",".join(str(shape.pk) for shape in self.shapes)
        parts = {
            "task": self.task,
            "data": str(self.focus.pk),
            "workload": self.workload.key,
            "metric": self.metric.name,
            "scale": str(self.scale or OWN_SCALE),
            "epsilon": number_text(self.epsilon),
            "domain": self.domain,
            "shapes": "" if set(self.shapes) == set(usual_shapes) else shapes,
            "algorithms": "" if set(self.labels) == usual_labels else ",".join(self.labels),
            "seed": "" if self.seed == SEED else str(self.seed),
            "pick": self.pick,
        }
        return {name: value for name, value in parts.items() if value}


def read_view(asked: Asked) -> View:
    """Raises `InputError` for what cannot be read, or is not on this site."""
    task = asked.get("task") or next(iter(RANGE_TASKS))
    dimensions = chosen(RANGE_TASKS, task, "task")
    index_new()
    named = keys_in(asked, "data")[:1] + keys_in(asked, "shapes")
    offered = _offered_shapes(dimensions, named)
    by_key = {shape.pk: shape for shape in offered}
    wanted = [chosen(by_key, key, "shapes") for key in keys_in(asked, "shapes")] or _usual(offered)
    focuses = [chosen(by_key, key, "data") for key in keys_in(asked, "data")[:1]]
    focuses += sorted(wanted, key=lambda shape: not _is_first_look(shape))
    atlas = Atlas(focuses)

    workloads = all_workloads(dimensions, atlas)
    workload = chosen(workloads, asked.get("workload") or usual_workload(dimensions), "workload")
    if not (focus := next((each for each in focuses if atlas.fits(each, workload)), None)):
        raise InputError(f"None of these datasets has the workload's {workload.domain} cells.")
    labels = offered_labels(dimensions)
    compared = _compared(asked, labels)
    held = _held_values(asked, dimensions)
    held["domain"] = workload.domain or atlas.nearest(focus, held["domain"])
    return View(
        task=task,
        metric=chosen(METRICS[RANGES], asked.get("metric") or "rmse", "metric"),
        workload=workload,
        focus=focus,
        shapes=_shown(wanted, focus, atlas, workload),
        labels=compared,
        pick=asked.get("pick", "") if asked.get("pick") in compared else "",
        **held,
        atlas=atlas,
        offered_workloads=workloads,
        offered_shapes=offered,
        offered_labels=labels,
    )


def chosen(choices: Mapping[Any, _Choice], key: Any, field: str) -> _Choice:
    if key not in choices:
        offer = f" Choose from {', '.join(choices)}." if isinstance(key, str) else ""
        raise InputError(f"“{key}” is not on this site, as {field}.{offer}", field)
    return choices[key]


def keys_in(asked: Asked, field: str) -> list[int]:
    texts = list(dict.fromkeys(filter(None, asked.get(field, "").split(","))))
    if not all(text.isascii() and text.isdecimal() and len(text) < 19 for text in texts):
        raise InputError(f"Give {field} by number, as the menus do.", field)
    if len(texts) > MAX_SHAPES:
        raise InputError(f"Compare up to {MAX_SHAPES} datasets at once, not {len(texts)}.", field)
    return list(map(int, texts))


def _held_values(asked: Asked, dimensions: int) -> dict[str, Any]:
    scale = asked.get("scale") or SCALE
    readers: dict[str, Callable[[], Any]] = {
        "scale": lambda: None if scale == OWN_SCALE else parse_scale(scale),
        "epsilon": lambda: number("Epsilon", LEAST_EPSILON, GREATEST_EPSILON)(
            asked.get("epsilon") or EPSILON
        ),
        "domain": lambda: domain_text(
            fit_domain(parse_domain(asked.get("domain") or DOMAINS[dimensions]), dimensions)
        ),
        "seed": lambda: parse_seed(asked.get("seed") or SEED),
    }
    values = {}
    for name, read in readers.items():
        with blame(name):
            values[name] = read()
    return values


def _compared(asked: Asked, offered: Mapping[str, bool]) -> list[str]:
    """The baselines are always among them."""
    if not asked.get("algorithms", "").strip(", "):
        return [label for label, is_usual in offered.items() if is_usual]
    with blame("algorithms"):
        typed = parse_algorithms(asked["algorithms"])
        for label in typed:
            if label not in offered:
                registry.resolve(RANGES, label)
    labels = sorted({*(short_label(RANGES, label) for label in typed), *BASELINES})
    if len(labels) > max(MAX_LABELS, len(offered)):
        raise InputError(f"Compare up to {MAX_LABELS} algorithms at once.", "algorithms")
    return labels


def _offered_shapes(dimensions: int, named: Sequence[int]) -> list[Shape]:
    """The examples, then the newest of the others."""
    public = Shape.objects.filter(dimensions=dimensions, dataset__public=True)
    shapes = public.select_related("dataset").defer("dataset__summary", "dataset__axes")
    found = {*shapes.order_by("-dataset__example", "-pk")[:_OFFERED_SHAPES]}
    found.update(shapes.filter(pk__in=named or [0]))
    if not found:
        raise NothingStoredError(f"No {dimensions}D data has been evaluated on this site yet.")
    return sorted(
        found, key=lambda s: (not s.dataset.example, s.pk if s.dataset.example else -s.pk)
    )


def _usual(offered: Sequence[Shape]) -> list[Shape]:
    examples = [shape for shape in offered if shape.dataset.example]
    others = offered[len(examples) :][: max(_NEWEST_SHOWN, MAX_SHAPES - len(examples))]
    return [*examples[: MAX_SHAPES - len(others)], *others]


def _shown(
    wanted: Sequence[Shape], focus: Shape, atlas: Atlas, workload: WorkloadChoice
) -> list[Shape]:
    shapes = wanted if focus in wanted else [*wanted[: MAX_SHAPES - 1], focus]
    return [shape for shape in shapes if atlas.fits(shape, workload)]


def _is_first_look(shape: Shape) -> bool:
    """Examples on which the winner changes along the first figure."""
    return shape.dataset.example and shape.dataset.source in _FIRST_LOOK
