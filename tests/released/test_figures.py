"""The released figures for one seed. Never regenerate the record: see pins.py."""

import json

import pytest

import dpcomp
from tests.released.pins import assert_holds, recorded

BOTH = (
    "identity,uniform,hb,privelet,hdmm,dawa,dawa-penalised,dawa-dpbench,privtree,ahp,ahp-star,"
    "mwem,mwem-star,dpcube"
)
ONLY_1D = "partition,h,greedyh,php,efpa,efpa-dpbench,sf,sf-dpbench"
ONLY_2D = "quadtree,ugrid,agrid"

RANGES = {"source": "people.csv", "epsilons": 1, "trials": 6}
LABELLED = {"source": "flowers.csv", "target": "kind", "trials": 2}
ENSEMBLES = LABELLED | {"epsilons": 20, "folds": 2, "specializations": 3}
CASES = {
    "ranges-1d": ("run", RANGES | {"columns": "age", "algorithms": f"{BOTH},{ONLY_1D}"}),
    "ranges-2d": (
        "run",
        RANGES | {"columns": "age,hours", "domain": "16x8", "algorithms": f"{BOTH},{ONLY_2D}"},
    ),
    "ranges-resampled": (
        "run",
        RANGES | {"columns": "age", "scale": 1000, "workload": "all-ranges", "algorithms": "hb"},
    ),
    "schemes": (
        "classify",
        ENSEMBLES
        | {
            "schemes": "clientens,curatorens,noens",
            "publisher": "diffgen,grid",
            "learner": "svm,tree",
        },
    ),
    "codes": (
        "classify",
        ENSEMBLES
        | {
            "schemes": "clientens",
            "code": "1-all,exhaustive,dense,sparse",
            "decoding": "exponential,hamming",
        },
    ),
    "resampling": (
        "kde",
        LABELLED
        | {
            "ignore": "colour",
            "sites": 2,
            "kernel": "epanechnikov,gaussian",
            "learners": "knn,nb,mlp",
        },
    ),
}


def numbers_in(value):
    """Wording may improve, and timings differ from run to run."""
    if isinstance(value, list):
        return [numbers_in(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: numbers_in(each)
        for key, each in value.items()
        if "seconds" not in key and (key in ("algorithm", "verdict") or not isinstance(each, str))
    }


def figures_of(frame):
    """By column, which is the smaller record."""
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    rows = numbers_in(json.loads(json.dumps(rows)))
    return {key: [row[key] for row in rows] for key in rows[0] if all(key in row for row in rows)}


def run_case(name):
    function, options = CASES[name]
    return figures_of(getattr(dpcomp, function)(**options, seed=7, jobs=1))


def run_audit():
    frame = dpcomp.audit("identity", effort=0.02, seed=7)
    return {"row": figures_of(frame), "report": numbers_in(frame.attrs["report"])}


@pytest.mark.parametrize("name", CASES)
def test_every_algorithm_gives_the_released_figures(name, among_tables):
    assert_holds(recorded("figures")[name], run_case(name))


def test_an_audit_gives_the_released_figures():
    assert_holds(recorded("figures")["audit"], run_audit())
