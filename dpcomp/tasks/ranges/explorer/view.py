"""What a visitor chose to look at, as an address spells it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.catalog.models import VISITOR, Viewer
from dpcomp.catalog.submissions import first_copies, is_submission
from dpcomp.errors import InputError, blame
from dpcomp.explorer.address import (
    MAX_SHAPES,
    Asked,
    NothingStoredError,
    chosen,
    keys_named,
    named_data,
)
from dpcomp.explorer.labels import short_label
from dpcomp.explorer.metrics import Metric
from dpcomp.explorer.models import Shape
from dpcomp.planning.common_options import (
    GREATEST_EPSILON,
    LEAST_EPSILON,
    SEED,
    parse_algorithms,
    parse_seed,
)
from dpcomp.planning.histogram_options import parse_domain
from dpcomp.spelling import as_bounded, number_text
from dpcomp.tables.histogram import domain_text, fit_domain
from dpcomp.tasks.ranges.explorer.case_index import (
    DOMAINS,
    EPSILON,
    LADDER,
    SCALE,
    CaseIndex,
    CaseKey,
    WantedCase,
    WorkloadChoice,
    offered_workloads,
    usual_workload,
)
from dpcomp.tasks.ranges.explorer.choices import BASELINES, METRICS, RANGES, offered_labels
from dpcomp.tasks.ranges.explorer.filing import index_new
from dpcomp.tasks.ranges.options import parse_scale

RANGE_TASKS = {"ranges-1d": 1, "ranges-2d": 2}
OWN_SCALE = "own"
MAX_LABELS = 40

_OFFERED_SHAPES, _NEWEST_SHOWN, _MOST_NAMED = 200, 8, 3
_FIRST_LOOK = ("adult-capital-gain", "world-cities")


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

    index: CaseIndex
    offered_workloads: Mapping[str, WorkloadChoice]
    offered_shapes: Sequence[Shape]
    offered_labels: Mapping[str, bool]

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in self.ticked if self.index.fits(shape, self.workload)]

    def key_of(self, shape: Shape, domain: str | None = None) -> CaseKey:
        return self.index.key_of(shape, domain or self.domain, self.workload, self.scale)

    @property
    def held(self) -> CaseKey:
        return self.key_of(self.focus)

    @property
    def domains(self) -> list[str]:
        return [self.workload.domain] if self.workload.domain else self.index.domains(self.focus)

    @property
    def wanted_cases(self) -> list[WantedCase]:
        """All that the three figures show. The held case comes first."""
        others = [*(self.key_of(self.focus, each) for each in self.domains)]
        others += map(self.key_of, self.shapes)
        return [
            WantedCase(self.held, sorted({*LADDER, self.epsilon})),
            *(WantedCase(key, [self.epsilon]) for key in dict.fromkeys(others) if key != self.held),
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
    index = CaseIndex([*focuses, *wanted, *(offered if key.startswith("file-") else ())], viewer)

    workloads = offered_workloads(dimensions, index, key)
    workload = chosen(workloads, key, "workload")
    focus = _fitting(held_shape, [*focuses, *offered], index, workload)
    if unfit := [str(shape) for shape in wanted if not index.fits(shape, workload)]:
        notes.append(
            f"The workload is for {workload.domain} cells, which leaves out {_some_of(unfit)}."
        )
    labels, firsts = offered_labels(dimensions), first_copies()
    compared, withdrawn = _compared(asked, labels, firsts)
    if withdrawn:
        notes.append(f"Left out, as not ranked here or withdrawn: {', '.join(withdrawn)}.")
    pick = firsts.get(asked.get("pick", ""), asked.get("pick", ""))
    held = _held_values(asked, dimensions)
    held["domain"] = workload.domain or index.nearest(focus, held["domain"])
    return View(
        task=task,
        metric=chosen(METRICS, asked.get("metric") or "rmse", "metric"),
        workload=workload,
        focus=focus,
        ticked=_with_focus(wanted, focus),
        labels=compared,
        pick=pick if pick in compared else "",
        notes=notes,
        **held,
        index=index,
        offered_workloads=workloads,
        offered_shapes=offered,
        offered_labels=labels,
    )


def _fitting(
    held: Shape | None, shapes: Sequence[Shape], index: CaseIndex, workload: WorkloadChoice
) -> Shape:
    """The shape to hold. One that was asked for is never swapped for another."""
    if not workload.domain:
        return shapes[0]
    fitting = dict.fromkeys(shape for shape in shapes if index.fits(shape, workload))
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


def _held_values(asked: Asked, dimensions: int) -> dict[str, Any]:
    with blame("scale"):
        typed = asked.get("scale") or SCALE
        scale = None if typed == OWN_SCALE else parse_scale(typed)
    with blame("epsilon"):
        level = asked.get("epsilon") or EPSILON
        epsilon = as_bounded(level, "Epsilon", LEAST_EPSILON, GREATEST_EPSILON)
    with blame("domain"):
        sides = fit_domain(parse_domain(asked.get("domain") or DOMAINS[dimensions]), dimensions)
    seed = parse_seed(asked.get("seed") or SEED)
    return {"scale": scale, "epsilon": epsilon, "domain": domain_text(sides), "seed": seed}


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
            if registry.resolve(RANGES, label).guarantee.is_relaxed:
                raise InputError(f"The explorer compares at a pure ε, which {label} does not give.")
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
