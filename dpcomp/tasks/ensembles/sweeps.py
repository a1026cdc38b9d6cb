"""The comparisons behind the classification dashboard. Each varies one thing at one epsilon."""

import math
from typing import Any

from dpcomp.algorithms import registry
from dpcomp.algorithms.ensembles.common.base import Scheme
from dpcomp.algorithms.ensembles.common.codes import CODES, RANDOM_CODES, code_width
from dpcomp.algorithms.ensembles.common.decoding import LOSSES
from dpcomp.bench.plan import Plan
from dpcomp.bench.statistics import nearest_level
from dpcomp.tasks.ensembles.options import EnsembleOptions
from dpcomp.tasks.ensembles.problem import EXTENT, PARAMETERS, EnsembleProblem

ENSEMBLES = ("clientens", "curatorens")
_PAPERS_EPSILON = 3
_SHARE_OF_TRIALS, _LEAST_TRIALS = 0.2, 5
_SPECIALIZATIONS = (1, 2, 4, 7, 10, 13, 16)
_WIDTHS = (4, 8, 16, 32, 56)
_ZEROS = (0.1, 0.3, 0.5, 0.7)
_SYNTHETIC_GRID = {"classes": (3, 6, 10), "attributes": (3, 6, 10), "size": (1680, 8400, 42_000)}
_LEAST_SIZE = 50


def publishing_schemes(options: EnsembleOptions) -> tuple[str, ...]:
    """Those that were asked for and publish tables. The others have nothing to vary."""
    installed = registry.installed(EnsembleProblem.task_name)
    return tuple(x for x in options.schemes or installed if issubclass(installed[x], Scheme))


def sweep_options(options: EnsembleOptions, plan: Plan) -> dict[str, dict[str, Any]]:
    """For each comparison, how its options differ from those of the user's own plan."""
    problem = plan.problem
    assert isinstance(problem, EnsembleProblem)
    held = _held(options, plan)
    held["schemes"] = publishing_schemes(options)
    held["epsilons"] = (nearest_level(options.epsilons, _PAPERS_EPSILON),)
    held["trials"] = max(
        math.ceil(_SHARE_OF_TRIALS * options.trials), min(options.trials, _LEAST_TRIALS)
    )
    sweeps: dict[str, dict[str, Any]] = {
        "specializations": {
            "specializations": sorted({*_SPECIALIZATIONS, *held["specializations"]})
        },
        "publisher": {"publisher": tuple(registry.installed("publishing"))},
    }
    # With two classes, every code is the same single classifier.
    if (classes := (held["classes"] or problem.extent)[0]) > 2:
        widths = sorted({code_width("sparse", classes, width) for width in _WIDTHS})
        coded: dict[str, dict[str, Any]] = {
            "code": {"code": CODES},
            "width": {"code": RANDOM_CODES, "width": widths},
            "zeros": {"code": ("sparse",), "zeros": _ZEROS},
            "decoding": {"decoding": tuple(LOSSES)},
            "grid": _SYNTHETIC_GRID if problem.shape else _parts_of_table(problem),
        }
        sweeps |= {name: {"schemes": ENSEMBLES, **each} for name, each in coded.items()}
    return {name: held | each for name, each in sweeps.items()}


def _held(options: EnsembleOptions, plan: Plan) -> dict[str, Any]:
    """The first of each list, but for a code or a number of classes that cannot run."""
    held = {name: getattr(options, name)[:1] for name in (*PARAMETERS, *EXTENT)}
    for label, setting in plan.settings():
        if code := EnsembleProblem.columns(label)["code"]:
            conditions = {name: (value,) for name, value in setting.conditions.items()}
            return held | conditions | {"code": (code,)}
    return held


def _parts_of_table(problem: EnsembleProblem) -> dict[str, list[int]]:
    classes, attributes, size = problem.extent
    return {
        "classes": sorted({3, (3 + classes) // 2, classes}),
        "attributes": sorted({math.ceil(attributes * third / 3) for third in (1, 2, 3)}),
        "size": [part for part in (size // 25, size // 5) if part >= _LEAST_SIZE] + [size],
    }
