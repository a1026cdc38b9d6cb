"""Our errors against those of the original DPBench engine. See tests/reference/README.md."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.bench.local import run_plan
from dpcomp.bench.plan import make_plan
from dpcomp.bench.ranges.problem import RangeProblem
from dpcomp.bench.ranges.workloads import listed_workload, standard_workload

REFERENCE = Path(__file__).parents[1] / "reference"
TRIALS = 200
ROWS = [
    row
    for row in csv.DictReader((REFERENCE / "error-small.csv").read_text().splitlines())
    if row["algorithm"] in registry.installed("ranges")
]


def problem_of(row):
    counts = np.load(REFERENCE / "inputs" / f"{row['dataset']}.npy")
    if counts.ndim == 1:
        return RangeProblem(counts, standard_workload("prefix", counts.shape))
    ends = np.loadtxt(
        REFERENCE / "inputs" / f"ranges-{row['domain']}.csv", delimiter=",", skiprows=1
    )
    return RangeProblem(counts, listed_workload(ends[:, 0::2], ends[:, 1::2], counts.shape))


def gap(row, label):
    """Our mean error minus the row's, as a share of the difference that the rule allows."""
    plan = make_plan(problem_of(row), [label], [float(row["epsilon"])], TRIALS, seed=0)
    (ours,) = run_plan(plan, jobs=1)
    assert ours["trials"] == TRIALS, ours["unranked"]
    errors = [float(side["rmse_sd"]) / math.sqrt(int(side["trials"])) for side in (ours, row)]
    reference = float(row["rmse_mean"])
    return (ours["rmse_mean"] - reference) / (3.5 * math.hypot(*errors) + 0.05 * reference)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['algorithm']}-{row['dataset']}")
def test_error_agrees_with_the_original(row):
    may_be_lower = row["algorithm"] == "hb" and "x" not in row["domain"]
    assert (-math.inf if may_be_lower else -1) <= gap(row, row["algorithm"]) <= 1


def test_the_basic_algorithms_are_compared():
    basic = {"agrid", "h", "hb", "identity", "privelet", "quadtree", "ugrid", "uniform"}
    assert basic <= {row["algorithm"] for row in ROWS}


@pytest.mark.parametrize(
    "row",
    [
        row
        for row in ROWS
        if row["algorithm"] in ("identity", "uniform") and "x" not in row["domain"]
    ],
    ids=lambda row: f"{row['algorithm']}-{row['dataset']}",
)
def test_partition_agrees_at_its_two_extremes(row):
    # The original has no PARTITION, but blocks of one cell are Identity and one block is Uniform.
    width = 1 if row["algorithm"] == "identity" else row["domain"]
    assert abs(gap(row, f"partition:width={width}")) <= 1


def test_the_rule_tells_two_algorithms_apart():
    row = next(row for row in ROWS if (row["algorithm"], row["domain"]) == ("hb", "32x32"))
    assert gap(row, "quadtree") > 1
