"""How each of an algorithm's parameters moves its error, from the survey's sweeps."""

from dataclasses import replace

from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.catalog.models import VISITOR
from dpcomp.explorer.labels import value_text
from dpcomp.explorer.models import Shape
from dpcomp.explorer.scene import Panel, Place
from dpcomp.explorer.summaries import results_of
from dpcomp.planning.common_options import SEED
from dpcomp.tasks.ranges.explorer.case_index import (
    DOMAINS,
    EPSILON,
    SCALE,
    CaseIndex,
    WorkloadChoice,
    usual_workload,
)
from dpcomp.tasks.ranges.explorer.choices import RANGES, raw_settings
from dpcomp.tasks.ranges.explorer.survey import SWEPT_EXAMPLES, ask_for_survey, sweeps_of


def parameter_panels(algorithm: type[RangeAlgorithm]) -> list[Panel]:
    """One for each parameter that has been varied. A result's label is its dataset's title."""
    if algorithm.declared():
        ask_for_survey()
    dimensions = algorithm.dimensions[0]
    shapes = (
        Shape.objects.visible_to(VISITOR)
        .select_related("dataset")
        .filter(dataset__example=True, dataset__source__in=SWEPT_EXAMPLES, dimensions=dimensions)
    )
    index, workload = CaseIndex(shapes), WorkloadChoice(usual_workload(dimensions), "")
    case_keys = (index.key_of(shape, DOMAINS[dimensions], workload, SCALE) for shape in shapes)
    titles = {index.cases[s].problem_id: str(s.shape) for s in case_keys if s in index.cases}
    settings = raw_settings().filter(
        problem__in=list(titles) or [""],
        algorithm__startswith=algorithm.name,
        epsilon=EPSILON,
        seed=SEED,
    )
    newest = {(each.problem, each.label): each for each in results_of(RANGES, settings)}
    panels = []
    for name, sweep in sweeps_of(algorithm).items():
        field, places = algorithm.declared()[name], []
        for label, value in sweep.items():
            found = [
                replace(x, label=titles[x.problem]) for x in newest.values() if x.label == label
            ]
            text = value_text(value)
            places.append(Place(text, f"{name} = {text}", {}, value == field.default, found, SCALE))
        if any(result.trials for place in places if not place.is_held for result in place.results):
            panels.append(Panel(name, field.metadata["meaning"], name, places))
    return panels
