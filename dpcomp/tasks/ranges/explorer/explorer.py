"""How the explorer and the algorithms' pages treat range queries."""

import functools
import re
from collections import defaultdict
from typing import Any

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import AllRanges, read_only
from dpcomp.bench.statistics import nearest_level
from dpcomp.bench.task import Task
from dpcomp.catalog.models import Contestant, Viewer
from dpcomp.catalog.submissions import label_of
from dpcomp.experiments.models import Experiment
from dpcomp.explorer.address import Asked
from dpcomp.explorer.explorers import Explorer
from dpcomp.planning.common_options import parse_epsilons
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Noise, Stream
from dpcomp.privacy.targets import PURE
from dpcomp.spelling import number_text
from dpcomp.tasks.ranges.explorer.case_index import DOMAINS, EPSILON, SCALE
from dpcomp.tasks.ranges.explorer.choices import METRICS
from dpcomp.tasks.ranges.explorer.exploration import RangeExploration
from dpcomp.tasks.ranges.explorer.filing import UNEXPLORED_OPTIONS, case_of
from dpcomp.tasks.ranges.explorer.parameters import parameter_panels
from dpcomp.tasks.ranges.explorer.survey import ask_for_survey
from dpcomp.tasks.ranges.explorer.view import MAX_LABELS, OWN_SCALE, RANGE_TASKS, read_view


class RangeExplorer(Explorer):
    address_fields = {
        "workload": "A standard name, or the key of a shared one.",
        "scale": "Records to draw, or “own” for the data as it is.",
        "domain": "Cells.",
        "seed": "That of the trials.",
    }

    def __init__(self, task: Task) -> None:
        self.task, self.metrics = task, METRICS
        self.sections = {name: f"{task.title}, {axes}D" for name, axes in RANGE_TASKS.items()}

    def explore(self, asked: Asked, viewer: Viewer) -> RangeExploration:
        exploration = RangeExploration(read_view(asked, viewer))
        # A person who is signed in computes their own view.
        if not viewer.is_authenticated and exploration.backlog().missing:
            ask_for_survey()
        return exploration

    def can_show(self, experiment: Experiment) -> bool:
        return not (experiment.target or experiment.options.keys() & UNEXPLORED_OPTIONS)

    def address_of(self, experiment: Experiment) -> dict[str, str]:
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

    def address_showing(self, contestant: Contestant) -> dict[str, str]:
        if contestant.guarantee.is_relaxed:
            return {}
        section = f"ranges-{contestant.about['dimensions'][0]}d"
        return {"task": section, "pick": label_of(contestant)}

    def profile(self, algorithm: Algorithm) -> dict[str, Any]:
        assert isinstance(algorithm, RangeAlgorithm)
        cells = DOMAINS[algorithm.dimensions[0]]
        return {
            "stages": _budget_split(algorithm),
            "sweeps": parameter_panels(type(algorithm)),
            "swept_on": f"{SCALE:,} records in {cells} cells, at ε = {EPSILON}",
            "assumes": "The domain and the workload are public",
        }


_SMALL_DOMAINS = {1: (64,), 2: (8, 8)}


@functools.cache
def _budget_split(algorithm: RangeAlgorithm) -> dict[str, float]:
    """Each stage's share of epsilon, as the ledger of a real run records it."""
    rng, budget = np.random.default_rng(0), Budget(PURE.allowance(algorithm.guarantee, 1))
    x = read_only(rng.poisson(20, _SMALL_DOMAINS[algorithm.dimensions[0]]).astype(float))
    algorithm.release(x, AllRanges(x.shape), budget, Noise([Stream(rng)]))
    shares: dict[str, float] = defaultdict(float)
    for stage, share in budget.stages.items():
        shares[re.sub(r"\s*\d+", "", stage)] += share / budget.total
    return dict(shares)
