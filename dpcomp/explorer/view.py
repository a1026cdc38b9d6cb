"""What a visitor chose to look at, as an address spells it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model

from dpcomp.algorithms import registry
from dpcomp.catalog.entrants import first_copies, is_submission
from dpcomp.catalog.models import VISITOR, Viewer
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
    offered_workloads,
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
from dpcomp.wording import counted

RANGE_TASKS = {"ranges-1d": 1, "ranges-2d": 2}
OWN_SCALE = "own"
MAX_SHAPES, MAX_LABELS = 24, 40

_OFFERED_SHAPES, _NEWEST_SHOWN, _MOST_NAMED = 200, 8, 3
_FIRST_LOOK = ("adult-capital-gain", "world-cities")

Asked = Mapping[str, str]
"""An address's parameters. A list is joined by commas."""
_Choice = TypeVar("_Choice")
_Data = TypeVar("_Data", bound=Model)


class NothingStoredError(InputError):
    http_status = 404


class HeldDataGoneError(InputError):
    def __init__(self) -> None:
        super().__init__("The dataset that this address holds is deleted or private.", "data")


@dataclass(frozen=True)
class View:
    task: str
    metric: Metric
    workload: WorkloadChoice
    focus: Shape
    ticked: Sequence[Shape]
    """They stay chosen while a workload does not fit them."""
    labels: Sequence[str]
    scale: int | None
    epsilon: float
    domain: str
    seed: int
    pick: str
    notes: Sequence[str]
    """What the address asked for and the view lacks."""

    atlas: Atlas
    offered_workloads: Mapping[str, WorkloadChoice]
    offered_shapes: Sequence[Shape]
    offered_labels: Mapping[str, bool]

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in self.ticked if self.atlas.fits(shape, self.workload)]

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
        usual_shapes = _with_focus(_usual(self.offered_shapes), self.focus)
        shapes = ",".join(str(shape.pk) for shape in self.ticked)
        parts = {
            "task": self.task,
            "data": str(self.focus.pk),
            "workload": self.workload.key,
            "metric": self.metric.name,
            "scale": str(self.scale or OWN_SCALE),
            "epsilon": number_text(self.epsilon),
            "domain": self.domain,
            "shapes": "" if set(self.ticked) == set(usual_shapes) else shapes,
            "algorithms": "" if set(self.labels) == usual_labels else ",".join(self.labels),
            "seed": "" if self.seed == SEED else str(self.seed),
            "pick": self.pick,
        }
        return {name: value for name, value in parts.items() if value}


def read_view(asked: Asked, viewer: Viewer = VISITOR) -> View:
    """Raises `InputError` for what cannot be read, or is not on this site."""
    task = asked.get("task") or next(iter(RANGE_TASKS))
    dimensions = chosen(RANGE_TASKS, task, "task")
    index_new()
    offered = _offered_shapes(dimensions, keys_named(asked), viewer)
    held_shape, named, notes = named_data(asked, offered)
    wanted = named or _usual(offered)
    focuses = [held_shape] if held_shape else sorted(wanted, key=lambda x: not _is_first_look(x))
    key = asked.get("workload") or usual_workload(dimensions)
    # A file of ranges may fit none of the usual shapes.
    atlas = Atlas([*focuses, *wanted, *(offered if key.startswith("file-") else ())], viewer)

    workloads = offered_workloads(dimensions, atlas, key)
    workload = chosen(workloads, key, "workload")
    focus = _fitting(held_shape, [*focuses, *offered], atlas, workload)
    if unfit := [str(shape) for shape in wanted if not atlas.fits(shape, workload)]:
        notes.append(
            f"The workload is for {workload.domain} cells, which leaves out {_some_of(unfit)}."
        )
    labels, firsts = offered_labels(dimensions), first_copies()
    compared, withdrawn = _compared(asked, labels, firsts)
    if withdrawn:
        notes.append(f"Left out, as not ranked here or withdrawn: {', '.join(withdrawn)}.")
    pick = firsts.get(asked.get("pick", ""), asked.get("pick", ""))
    held = _held_values(asked, dimensions)
    held["domain"] = workload.domain or atlas.nearest(focus, held["domain"])
    return View(
        task=task,
        metric=chosen(METRICS[RANGES], asked.get("metric") or "rmse", "metric"),
        workload=workload,
        focus=focus,
        ticked=_with_focus(wanted, focus),
        labels=compared,
        pick=pick if pick in compared else "",
        notes=notes,
        **held,
        atlas=atlas,
        offered_workloads=workloads,
        offered_shapes=offered,
        offered_labels=labels,
    )


def keys_named(asked: Asked) -> list[int]:
    return _keys_in(asked, "data")[:1] + _keys_in(asked, "shapes")


def named_data(
    asked: Asked, offered: Iterable[_Data]
) -> tuple[_Data | None, list[_Data], list[str]]:
    """The one to hold, those to compare, and a note on any of the latter that is gone."""
    by_key = {each.pk: each for each in offered}
    held, compared = _keys_in(asked, "data")[:1], _keys_in(asked, "shapes")
    if held and held[0] not in by_key:
        raise HeldDataGoneError
    found = [by_key[key] for key in compared if key in by_key]
    gone = len(compared) - len(found)
    notes = [f"Left out, as deleted or private: {counted(gone, 'dataset')} of this address."]
    return by_key[held[0]] if held else None, found, notes if gone else []


def _fitting(
    held: Shape | None, shapes: Sequence[Shape], atlas: Atlas, workload: WorkloadChoice
) -> Shape:
    """The shape to hold. One that was asked for is never swapped for another."""
    if not workload.domain:
        return shapes[0]
    fitting = dict.fromkeys(shape for shape in shapes if atlas.fits(shape, workload))
    needs = f"The workload “{workload.title}” is for {workload.domain} cells"
    if not fitting:
        raise NothingStoredError(f"{needs}, and no dataset here can be merged into those yet.")
    if held and held not in fitting:
        others = _some_of([*map(str, fitting)])
        raise InputError(
            f"{needs}, and {held} cannot be merged into those. It fits {others}.", "workload"
        )
    return next(iter(fitting))


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def chosen(choices: Mapping[Any, _Choice], key: Any, field: str) -> _Choice:
    if key not in choices:
        offer = f" Choose from {', '.join(choices)}." if isinstance(key, str) else ""
        raise InputError(f"“{key}” is not on this site, as {field}.{offer}", field)
    return choices[key]


def _keys_in(asked: Asked, field: str) -> list[int]:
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


def _compared(
    asked: Asked, offered: Mapping[str, bool], firsts: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """The algorithms, always with the baselines, and the submissions that are not on offer."""
    if not asked.get("algorithms", "").strip(", "):
        return [label for label, is_usual in offered.items() if is_usual], []
    with blame("algorithms"):
        typed = {firsts.get(label, label) for label in parse_algorithms(asked["algorithms"])}
        withdrawn = {label for label in typed - offered.keys() if is_submission(label)}
        for label in sorted(typed - withdrawn - offered.keys()):
            registry.resolve(RANGES, label)
    labels = sorted({*(short_label(RANGES, label) for label in typed - withdrawn), *BASELINES})
    if len(labels) > max(MAX_LABELS, len(offered)):
        raise InputError(f"Compare up to {MAX_LABELS} algorithms at once.", "algorithms")
    return labels, sorted(withdrawn)


def _offered_shapes(dimensions: int, named: Sequence[int], viewer: Viewer) -> list[Shape]:
    """The examples, then the newest of the others."""
    visible = Shape.objects.visible_to(viewer).filter(dimensions=dimensions)
    shapes = visible.select_related("dataset").defer("dataset__summary", "dataset__axes")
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


def _with_focus(wanted: Sequence[Shape], focus: Shape) -> Sequence[Shape]:
    return wanted if focus in wanted else [*wanted[: MAX_SHAPES - 1], focus]


def _is_first_look(shape: Shape) -> bool:
    """Examples on which the winner changes along the first figure."""
    return shape.dataset.example and shape.dataset.source in _FIRST_LOOK
