"""From an address to what the explorer shows there, and from an experiment to its address."""

from dpcomp.catalog.models import VISITOR, Viewer
from dpcomp.experiments.models import Experiment
from dpcomp.explorer.index import case_of
from dpcomp.explorer.labelled_scene import LENSES, LabelledLook
from dpcomp.explorer.range_scene import RangeLook
from dpcomp.explorer.spots import EPSILON
from dpcomp.explorer.view import MAX_LABELS, OWN_SCALE, RANGE_TASKS, Asked, chosen, read_view
from dpcomp.jobs.options import nearest_level, number_text, parse_epsilons

Look = RangeLook | LabelledLook


def look_at(asked: Asked, viewer: Viewer = VISITOR) -> Look:
    if task := asked.get("task"):
        chosen(RANGE_TASKS | LENSES, task, "task")
    return LabelledLook(asked, viewer) if task in LENSES else RangeLook(read_view(asked, viewer))


def address_of(experiment: Experiment) -> dict[str, str]:
    if experiment.task in LENSES:
        return {"task": experiment.task, "data": str(experiment.pk)}
    case, options = case_of(experiment), experiment.options
    epsilon = nearest_level(parse_epsilons(options["epsilons"]), EPSILON)
    return {
        "task": f"ranges-{case.shape.dimensions}d",
        "data": str(case.shape_id),
        "workload": case.workload,
        "scale": str(case.scale or OWN_SCALE),
        "epsilon": number_text(epsilon),
        "domain": case.domain,
        "algorithms": ",".join(options["algorithms"][: MAX_LABELS - 2]),
        "seed": options["seed"],
    }
