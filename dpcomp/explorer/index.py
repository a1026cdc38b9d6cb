"""Filing each range-query experiment under its shape and its case."""

import dataclasses
from typing import Any

from django.db.models import Exists, OuterRef

from dpcomp.bench.ranges.baselines import lower_bound, sampling_error
from dpcomp.bench.ranges.workloads import canonical_workload
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Dataset
from dpcomp.experiments.models import Experiment
from dpcomp.experiments.ranges import problem_of
from dpcomp.explorer.labels import RANGES
from dpcomp.explorer.models import Case, Shape
from dpcomp.tables.histogram import Histogram, domain_text


def index_new() -> None:
    filed = Case.objects.filter(shape__dataset=OuterRef("dataset"), problem=OuterRef("problem"))
    unfiled = Experiment.objects.filter(~Exists(filed), task=RANGES, dataset__public=True)
    for experiment in unfiled.select_related("dataset").order_by("pk"):
        case_of(experiment)
    has_shape = Exists(Shape.objects.filter(dataset=OuterRef("pk")))
    for dataset in Dataset.objects.filter(~has_shape, public=True, summary__has_key="domain"):
        _shape_of_counts(dataset)


def case_of(experiment: Experiment) -> Case:
    dataset, problem = experiment.dataset, problem_of(experiment)
    shape = _shape_of_counts(dataset) if dataset.is_counts else _shape_of_columns(experiment)
    file = experiment.details["workload_file"]
    workload = f"file-{file}" if file else canonical_workload(experiment.options["workload"])
    domain = domain_text(problem.counts.shape)

    def bound() -> float | None:
        known = Case.objects.filter(workload=workload, domain=domain).first()
        return known.lower_bound if known else lower_bound(problem.workload)

    facts: dict[str, Any] = {
        "domain": domain,
        "scale": problem.scale,
        "records": problem.records,
        "sampling_error": lambda: sampling_error(problem),
        "lower_bound": bound,
    }
    return Case.objects.get_or_create(
        shape=shape, problem_id=experiment.problem_id, workload=workload, defaults=facts
    )[0]


def _shape_of_counts(dataset: Dataset) -> Shape:
    def axes() -> list[dict[str, Any]]:
        histogram = dataset.open()
        assert isinstance(histogram, Histogram)
        return [dataclasses.asdict(axis) for axis in histogram.axes]

    facts: dict[str, Any] = {"dimensions": len(dataset.summary["domain"]), "axes": axes}
    return Shape.objects.get_or_create(dataset=dataset, key="", defaults=facts)[0]


def _shape_of_columns(experiment: Experiment) -> Shape:
    axes, options = experiment.details["axes"], experiment.options
    ends = [[axis[fact] for fact in ("name", "lo", "hi", "step")] for axis in axes]
    key = content_key(ends, options.get("weight"), experiment.overrides)
    finest = {"axes": axes, "finest_id": experiment.problem_id, "surveyed": ""}
    about = {"dimensions": len(axes), "columns": options["columns"], "bounds": options["bounds"]}
    about["weight"] = options.get("weight", "")
    shape, _ = Shape.objects.get_or_create(
        dataset=experiment.dataset, key=key, defaults=finest | about
    )
    cells = tuple(axis["cells"] for axis in axes)
    if cells != shape.cells and all(
        new >= old for new, old in zip(cells, shape.cells, strict=True)
    ):
        Shape.objects.filter(pk=shape.pk).update(**finest)
    return shape
