"""The places where algorithms can be compared: a shape, a domain, a workload and a scale."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dpcomp.bench.ranges.workloads import STANDARD, default_workload
from dpcomp.catalog.models import SharedWorkload, WorkloadFile
from dpcomp.explorer.models import Case, Shape
from dpcomp.jobs.options import EPSILONS, parse_domain
from dpcomp.tables.histogram import domain_text

SCALE, EPSILON = 10_000, 0.1
"""Held by default. At this signal the data's shape decides which algorithm wins."""
DOMAINS = {1: "256", 2: "32x32"}
SCALES = (10**3, 10**4, 10**5, 10**6, 10**7)
LADDER = (0.001, 0.003, *EPSILONS)

_CELLS = {1: range(16, 4097), 2: range(64, 128**2 + 1)}
_MOST_SHARED = 50


@dataclass(frozen=True)
class Spot:
    shape: Shape
    domain: str
    workload: str
    scale: int | None


@dataclass(frozen=True)
class Want:
    spot: Spot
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


class Atlas:
    """The stored cases of some shapes."""

    def __init__(self, shapes: Iterable[Shape]) -> None:
        self._shapes = {shape.pk: shape for shape in shapes}
        self.cases: dict[Spot, Case] = {}
        self._stored: dict[Shape, set[str]] = {shape: set() for shape in self._shapes.values()}
        for case in Case.objects.filter(shape__in=list(self._shapes)).order_by("pk"):
            shape = self._shapes[case.shape_id]
            self.cases.setdefault(Spot(shape, case.domain, case.workload, case.scale), case)
            self._stored[shape].add(case.domain)

    def domains(self, shape: Shape) -> list[str]:
        """Those that are stored, and those that halving the finest gives. Smallest first."""
        halved = [shape.cells]
        while not any(side % 2 for side in halved[-1]):
            halved.append(tuple(side // 2 for side in halved[-1]))
        usual = [each for each in halved if math.prod(each) in _CELLS[shape.dimensions]]
        found = {*map(domain_text, usual or [shape.cells]), *self._stored[shape]}
        return sorted(found, key=lambda domain: (cells_in(domain), domain))

    def nearest(self, shape: Shape, domain: str) -> str:
        cells = cells_in(domain)
        return min(
            self.domains(shape),
            key=lambda each: (each != domain, abs(math.log(cells_in(each) / cells))),
        )

    def fits(self, shape: Shape, workload: WorkloadChoice) -> bool:
        if not workload.domain or workload.domain in self._stored.get(shape, ()):
            return True
        sides = zip(shape.cells, parse_domain(workload.domain), strict=True)
        return not any(have % want for have, want in sides)

    def spot(self, shape: Shape, domain: str, workload: WorkloadChoice, scale: int | None) -> Spot:
        return Spot(shape, workload.domain or self.nearest(shape, domain), workload.key, scale)


def shared_workloads(dimensions: int) -> dict[str, WorkloadChoice]:
    """The standard ones, and the newest that users contributed."""
    found = {name: WorkloadChoice(name, f"{name}: {what}") for name, what in STANDARD.items()}
    for each in SharedWorkload.objects.order_by("-pk")[:_MOST_SHARED]:
        if not each.domain or len(parse_domain(each.domain)) == dimensions:
            found.setdefault(each.key, WorkloadChoice(each.key, each.name, each.domain))
    return found


def all_workloads(dimensions: int, atlas: Atlas) -> dict[str, WorkloadChoice]:
    """With those that some experiment on the atlas's shapes has used."""
    found = shared_workloads(dimensions)
    used = {spot.workload: spot.domain for spot in atlas.cases if spot.workload not in found}
    files = WorkloadFile.objects.filter(pk__in=[file_of(key) or 0 for key in used] or [0])
    names = dict(files.values_list("pk", "name"))
    for key, domain in used.items():
        if (file := file_of(key)) is None:
            found[key] = WorkloadChoice(key, key)
        elif file in names:
            found[key] = WorkloadChoice(key, names[file], domain)
    return found
