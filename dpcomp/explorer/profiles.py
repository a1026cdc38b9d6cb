"""What a built-in's page says about the algorithm itself."""

import functools
import inspect
import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.algorithms.budget import Budget
from dpcomp.algorithms.noise import Noise, Stream
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.queries import AllRanges, read_only
from dpcomp.catalog.models import Contestant
from dpcomp.explorer.parameters import parameter_panels
from dpcomp.explorer.scene import Panel
from dpcomp.jobs.contest import resolve_entrant

_SMALL_DOMAINS = {1: (64,), 2: (8, 8)}


@dataclass(frozen=True)
class Profile:
    algorithm: Algorithm
    does: str
    suits: str
    argument: list[str]
    stages: dict[str, float]
    sweeps: list[Panel]


def profile_of(built_in: Contestant) -> Profile:
    algorithm = resolve_entrant(built_in.task, built_in.name)
    words = {"does": algorithm.summary, "suits": ""} | _explanations().get(algorithm.name, {})
    # A docstring's first paragraph is its citation.
    _, *argument = (inspect.getdoc(algorithm) or "").split("\n\n")
    if not isinstance(algorithm, RangeAlgorithm):
        return Profile(algorithm, words["does"], words["suits"], argument, {}, [])
    stages, sweeps = _budget_split(algorithm), parameter_panels(type(algorithm))
    return Profile(algorithm, words["does"], words["suits"], argument, stages, sweeps)


@functools.cache
def _explanations() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "explanations.toml").read_text("utf-8"))


@functools.cache
def _budget_split(algorithm: RangeAlgorithm) -> dict[str, float]:
    """Each stage's share of epsilon, as the ledger of a real run records it."""
    rng, budget = np.random.default_rng(0), Budget(1)
    x = read_only(rng.poisson(20, _SMALL_DOMAINS[algorithm.dimensions[0]]).astype(float))
    algorithm.release(x, AllRanges(x.shape), budget, Noise([Stream(rng)]))
    shares: dict[str, float] = defaultdict(float)
    for stage, share in budget.stages.items():
        shares[re.sub(r"\s*\d+", "", stage)] += share
    return dict(shares)
