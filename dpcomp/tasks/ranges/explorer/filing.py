"""Filing each range-query experiment under its shape and its case."""

import contextlib
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.db.models import Exists, OuterRef, Q

from dpcomp.algorithms.ranges.common.workloads import canonical_workload
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import Dataset, Viewer
from dpcomp.experiments.models import Experiment
from dpcomp.explorer.models import Case, Shape
from dpcomp.planning.histogram_options import parse_domain
from dpcomp.tables.histogram import Histogram, domain_text
from dpcomp.tasks.ranges.baselines import lower_bound, sampling_error
from dpcomp.tasks.ranges.explorer.case_index import counted_domains, merges_into
from dpcomp.tasks.ranges.explorer.choices import RANGES
from dpcomp.tasks.ranges.stored import problem_of

UNEXPLORED_OPTIONS = ["person", "schema"]
"""With these, an experiment's counts cannot be merged or resampled as a shape's are."""


def index_new() -> None:
    has_case = Case.objects.filter(shape__dataset=OuterRef("dataset"), problem=OuterRef("problem"))
    is_linked = Case.experiments.through.objects.filter(experiment=OuterRef("pk"))
    # What fills a gap in a table's shape is filed as it is queued.
    in_a_grid = Q(~Exists(has_case), explored=True, dataset__summary__has_key="domain")
    unfiled = Experiment.objects.filter(
        in_a_grid | Q(~Exists(is_linked), explored=False), task=RANGES
    )
    unfiled = unfiled.exclude(options__has_any_keys=UNEXPLORED_OPTIONS)
    for experiment in unfiled.select_related("dataset").order_by("pk"):
        with unless_deleted():
            case_of(experiment)
    has_shape = Exists(Shape.objects.filter(dataset=OuterRef("pk")))
    for dataset in Dataset.objects.filter(~has_shape, summary__has_key="domain"):
        with unless_deleted():
            _shape_of_counts(dataset)


def unless_deleted() -> contextlib.suppress:
    """For work on one dataset among many, whose owner may delete it meanwhile."""
    return contextlib.suppress(ObjectDoesNotExist, IntegrityError)


def case_of(experiment: Experiment, shape: Shape | None = None) -> Case:
    dataset, problem = experiment.dataset, problem_of(experiment)
    if not shape:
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
    case, is_new = Case.objects.get_or_create(
        shape=shape, problem_id=experiment.problem_id, workload=workload, defaults=facts
    )
    if not experiment.explored:
        case.experiments.add(experiment)
        if is_new and shape.is_of_table:
            # It may bring finer counts, and so more domains.
            Shape.objects.filter(pk=shape.pk).update(surveyed="")
    return case


def _shape_of_counts(dataset: Dataset) -> Shape:
    def axes() -> list[dict[str, Any]]:
        histogram = dataset.open()
        assert isinstance(histogram, Histogram)
        return [axis.to_json() for axis in histogram.axes]

    facts: dict[str, Any] = {"dimensions": len(dataset.summary["domain"]), "axes": axes}
    return Shape.objects.get_or_create(dataset=dataset, key="", defaults=facts)[0]


def _shape_of_columns(experiment: Experiment) -> Shape:
    axes, options = experiment.details["axes"], experiment.options
    ends = [[axis[fact] for fact in ("name", "lo", "hi", "step")] for axis in axes]
    key = content_key(ends, options.get("weight"), experiment.overrides)
    about = {"dimensions": len(axes), "columns": options["columns"], "bounds": options["bounds"]}
    about |= {"axes": axes, "weight": options.get("weight", "")}
    return Shape.objects.get_or_create(dataset=experiment.dataset, key=key, defaults=about)[0]


def fitting_domains(domains: Iterable[str], viewer: Viewer) -> set[str]:
    """Those of them that some shape can be merged into."""
    index_new()
    counted = counted_domains(Shape.objects.visible_to(viewer), viewer)
    sides = {each for all_of_shape in counted.values() for each in all_of_shape}
    return {
        domain
        for domain in domains
        if any(len(x) == len(parse_domain(domain)) and merges_into(x, domain) for x in sides)
    }
