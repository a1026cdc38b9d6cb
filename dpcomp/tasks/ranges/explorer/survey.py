"""Background work that lets every public shape meet every algorithm and every shared workload.

For the examples, only the explorer's first view is computed until someone looks for more.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from dpcomp.algorithms.base import Algorithm, ParameterValue
from dpcomp.algorithms.ranges.common.workloads import STANDARD
from dpcomp.bench.task import content_key
from dpcomp.catalog.models import VISITOR
from dpcomp.catalog.submissions import is_submission, resolve_on_site
from dpcomp.errors import InputError
from dpcomp.explorer.labels import short_label, value_text
from dpcomp.explorer.models import Shape
from dpcomp.tasks.ranges.explorer.case_index import (
    DOMAINS,
    EPSILON,
    LADDER,
    SCALE,
    CaseIndex,
    WantedCase,
    WorkloadChoice,
    shared_workloads,
    usual_workload,
)
from dpcomp.tasks.ranges.explorer.choices import RANGES, offered_labels
from dpcomp.tasks.ranges.explorer.filing import index_new, unless_deleted
from dpcomp.tasks.ranges.explorer.missing_trials import find_missing, to_settle
from dpcomp.tasks.ranges.explorer.view import read_view
from dpcomp.tasks.ranges.options import RangeOptions
from dpcomp.tasks.ranges.plan import range_algorithms

logger = logging.getLogger(__name__)

SWEPT_EXAMPLES = (
    *("adult-capital-gain", "city-latitudes", "flight-delays"),
    *("world-cities", "flight-delay-pairs"),
)
"""The examples on which each parameter is varied."""

# The same signal as the held one, at other scales.
_EXCHANGED = {SCALE // 10: 1.0, SCALE * 10: 0.01}
_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
_FACTORS = (0.25, 0.5, 1, 2, 4)
_MOST_SECONDS = 300
# In place of the key of what a shape has met.
_FIRST_VIEW, _ASKED = "first view", "asked"
_UNASKED = ("", _FIRST_VIEW)


def ask_for_survey() -> None:
    """Someone looks for more than the first view. Looking takes no lock."""
    if (unasked := Shape.objects.filter(surveyed=_FIRST_VIEW)).exists():
        unasked.update(surveyed=_ASKED)


def _fill_first_view(give_way: Callable[[], None]) -> None:
    view = read_view({})
    for wanted_case in view.wanted_cases:
        give_way()
        with unless_deleted():
            _fill(wanted_case, view.labels)
    with unless_deleted():
        built_ins = [label for label in view.labels if not is_submission(label)]
        to_settle(view.index, view.held, view.epsilon, built_ins, view.seed).fill(None)


def survey(give_way: Callable[[], None] = lambda: None) -> None:
    index_new()
    for dimensions in DOMAINS:
        labels = [label for label, is_usual in offered_labels(dimensions).items() if is_usual]
        workloads = shared_workloads(dimensions)
        versions = [each.version for each in range_algorithms().values()]
        key = content_key(labels, versions, sorted(workloads))
        public = Shape.objects.visible_to(VISITOR).filter(dimensions=dimensions)
        # Whatever a person has added meets the examples without being asked.
        is_whole = any(map(is_submission, labels)) or workloads.keys() > STANDARD.keys()
        waiting = public.filter(dataset__example=True, surveyed__in=[] if is_whole else _UNASKED)
        if dimensions == 1 and waiting.filter(surveyed="").exists():
            _fill_first_view(give_way)
        waiting.filter(surveyed="").update(surveyed=_FIRST_VIEW)
        due = public.exclude(surveyed=key).exclude(pk__in=waiting)
        for shape in due.select_related("dataset").order_by("pk"):
            for wanted_case, algorithms in _wanted_cases(shape, workloads, labels):
                give_way()
                with unless_deleted():
                    _fill(wanted_case, algorithms)
            public.filter(pk=shape.pk).update(surveyed=key)


def _wanted_cases(
    shape: Shape, workloads: dict[str, WorkloadChoice], labels: Sequence[str]
) -> Iterator[tuple[WantedCase, Sequence[str]]]:
    index, domain = CaseIndex([shape]), DOMAINS[shape.dimensions]
    if not index.has(shape):
        return
    usual = workloads[usual_workload(shape.dimensions)]
    held = index.key_of(shape, domain, usual, SCALE)
    yield WantedCase(held, LADDER), labels
    for other in index.domains(shape):
        yield WantedCase(index.key_of(shape, other, usual, SCALE), [EPSILON]), labels
    for scale, epsilon in _EXCHANGED.items():
        yield WantedCase(index.key_of(shape, domain, usual, scale), [epsilon]), labels
    for workload in workloads.values():
        if index.fits(shape, workload):
            yield WantedCase(index.key_of(shape, domain, workload, SCALE), [EPSILON]), labels
    if shape.dataset.example and shape.dataset.source in SWEPT_EXAMPLES:
        built_ins = [each for name, each in range_algorithms().items() if name in labels]
        variants = [
            label
            for algorithm in built_ins
            if algorithm.dimensions[0] == shape.dimensions
            for sweep in sweeps_of(algorithm).values()
            for label in sweep
        ]
        yield WantedCase(held, [EPSILON]), variants


def _fill(wanted_case: WantedCase, labels: Sequence[str]) -> None:
    """What cannot run here, or would take long, is left for someone to ask for."""
    try:
        options = RangeOptions(algorithms=tuple(label for label in labels if _can_run(label)))
        for missing in find_missing(
            CaseIndex([wanted_case.case_key.shape]), [wanted_case], options, None
        ):
            if missing.run.plan.seconds <= _MOST_SECONDS:
                missing.fill(None)
    except InputError as error:
        logger.info("The survey passes over %s: %s", wanted_case.case_key, error)


def _can_run(label: str) -> bool:
    try:
        resolve_on_site(RANGES, label)
    except InputError:
        return False
    return True


def sweeps_of(algorithm: type[Algorithm]) -> dict[str, dict[str, ParameterValue]]:
    """For each parameter, some values around its default, by the label that has them."""
    sweeps = {}
    for name, field in algorithm.declared().items():
        values = _values_to_try(field.default, **field.metadata)
        labels = (f"{algorithm.name}:{name}={value_text(value)}" for value in values)
        sweeps[name] = {short_label(RANGES, x): v for x, v in zip(labels, values, strict=True)}
    return sweeps


def _values_to_try(
    default: Any, meaning: str, low: float = 0, high: float = 0, among: Sequence[str] = ()
) -> list[ParameterValue]:
    if among or isinstance(default, bool):
        return list(among or (False, True))
    near = _SHARES if 0 < low < high < 1 else [default * factor for factor in _FACTORS]
    return sorted({type(default)(value) for value in (*near, default) if low <= value <= high})
