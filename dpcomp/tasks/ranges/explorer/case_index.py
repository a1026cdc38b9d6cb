"""The places where algorithms can be compared: a shape, a domain, a workload and a scale."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dpcomp.algorithms.ranges.common.workloads import STANDARD, default_workload
from dpcomp.catalog.models import VISITOR, SharedWorkload, Viewer
from dpcomp.experiments.models import Experiment
from dpcomp.explorer.models import Case, Shape
from dpcomp.planning.common_options import EPSILONS
from dpcomp.planning.histogram_options import parse_domain
from dpcomp.tables.histogram import domain_text
from dpcomp.tasks.ranges.library.stored_workloads import workload_names

SCALE, EPSILON = 10_000, 0.1
"""Held by default. At this signal the data's shape decides which algorithm wins."""
DOMAINS = {1: "256", 2: "32x32"}
SCALES = (10**3, 10**4, 10**5, 10**6, 10**7)
LADDER = (0.001, 0.003, *EPSILONS)

_CELLS = {1: range(16, 4097), 2: range(64, 128**2 + 1)}
_MOST_SHARED = 50


@dataclass(frozen=True)
class CaseKey:
    shape: Shape
    domain: str
    workload: str
    scale: int | None


@dataclass(frozen=True)
class WantedCase:
    case_key: CaseKey
    epsilons: Sequence[float]


@dataclass(frozen=True)
class WorkloadChoice:
    key: str
    title: str
    domain: str = ""
    """A file's ranges are cell numbers, which mean something in one domain alone."""


def cells_in(domain: str) -> int:
    return math.prod(parse_domain(domain))


def file_of(workload: str) -> int | None:
    return int(workload.removeprefix("file-")) if workload.startswith("file-") else None


def usual_workload(dimensions: int) -> str:
    return default_workload((1,) * dimensions)


def merges_into(fine: Sequence[int], domain: str) -> bool:
    """Whether counts with these sides can be summed evenly into the domain."""
    return not any(have % side for have, side in zip(fine, parse_domain(domain), strict=True))


class CaseIndex:
    """The stored cases of some shapes, as far as a viewer may see them.

    A table's records are never read again. A viewer gets the counts of the experiments that they
    see, and what merging those cells gives.
    """

    def __init__(self, shapes: Iterable[Shape], viewer: Viewer = VISITOR) -> None:
        self.viewer, self._shapes = viewer, {shape.pk: shape for shape in shapes}
        self._counted = counted_domains(self._shapes.values(), viewer)
        self.cases: dict[CaseKey, Case] = {}
        self._stored: dict[Shape, set[str]] = {shape: set() for shape in self._shapes.values()}
        for case in Case.objects.filter(shape__in=list(self._shapes)).order_by("pk"):
            shape = self._shapes[case.shape_id]
            if case.domain in self._stored[shape] or self._gives(shape, case.domain):
                self.cases.setdefault(CaseKey(shape, case.domain, case.workload, case.scale), case)
                self._stored[shape].add(case.domain)

    def has(self, shape: Shape) -> bool:
        """False if it was deleted or made private a moment ago."""
        return bool(self._counted[shape])

    def _gives(self, shape: Shape, domain: str) -> bool:
        return any(merges_into(sides, domain) for sides in self._counted[shape])

    def domains(self, shape: Shape) -> list[str]:
        """Those that are stored, and those that halving the finest gives. Smallest first."""
        halved = self._counted[shape][-1:]
        while not any(side % 2 for side in halved[-1]):
            halved.append(tuple(side // 2 for side in halved[-1]))
        usual = [each for each in halved if math.prod(each) in _CELLS[shape.dimensions]]
        found = {*map(domain_text, usual or halved[:1]), *self._stored[shape]}
        return sorted(found, key=lambda domain: (cells_in(domain), domain))

    def nearest(self, shape: Shape, domain: str) -> str:
        cells = cells_in(domain)
        return min(
            self.domains(shape),
            key=lambda each: (each != domain, abs(math.log(cells_in(each) / cells))),
        )

    def fits(self, shape: Shape, workload: WorkloadChoice) -> bool:
        return not workload.domain or self._gives(shape, workload.domain)

    def key_of(
        self, shape: Shape, domain: str, workload: WorkloadChoice, scale: int | None
    ) -> CaseKey:
        return CaseKey(shape, workload.domain or self.nearest(shape, domain), workload.key, scale)


def shared_workloads(dimensions: int) -> dict[str, WorkloadChoice]:
    """The standard ones, and the newest that users contributed."""
    found = {name: WorkloadChoice(name, f"{name}: {what}") for name, what in STANDARD.items()}
    for each in SharedWorkload.objects.order_by("-pk")[:_MOST_SHARED]:
        if not each.domain or len(parse_domain(each.domain)) == dimensions:
            found.setdefault(each.key, WorkloadChoice(each.key, each.name, each.domain))
    return found


def offered_workloads(dimensions: int, index: CaseIndex, asked: str) -> dict[str, WorkloadChoice]:
    """With those of the viewer's own experiments, and the one that their address names."""
    found, viewer = shared_workloads(dimensions), index.viewer
    own = Case.objects.filter(experiments__owner=viewer.pk or 0).values_list("workload", flat=True)
    wanted = {*own, asked} - found.keys()
    used = {each.workload: each.domain for each in index.cases if each.workload in wanted}
    names = workload_names(viewer, [file for key in used if (file := file_of(key))])
    for key, domain in used.items():
        if (file := file_of(key)) is None:
            found[key] = WorkloadChoice(key, key)
        elif file in names:
            found[key] = WorkloadChoice(key, names[file], domain)
    return found


def counted_domains(shapes: Iterable[Shape], viewer: Viewer) -> dict[Shape, list[tuple[int, ...]]]:
    """The sides of the counts that a viewer has of each shape, the finest last."""
    by_key = {shape.pk: shape for shape in shapes}
    found = {
        shape: [] if shape.is_of_table else [tuple(axis["cells"] for axis in shape.axes)]
        for shape in by_key.values()
    }
    seen = Case.objects.filter(
        shape__in=[key for key, shape in by_key.items() if shape.is_of_table] or [0],
        experiments__in=Experiment.objects.visible_to(viewer),
    )
    for key, domain in seen.values_list("shape", "domain").distinct():
        found[by_key[key]].append(parse_domain(domain))
    return {shape: sorted(sides, key=lambda x: (math.prod(x), x)) for shape, sides in found.items()}
