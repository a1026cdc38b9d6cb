"""Our errors against those of the original DPBench engine. See tests/reference/README.md."""

import numpy as np
import pytest

from tests.tasks.ranges import reference

ROWS = reference.rows("error-small.csv")


def gap(row, label):
    counts = np.load(reference.FOLDER / "inputs" / f"{row['dataset']}.npy")
    return reference.gap(row, reference.repeat(row, counts, label, trials=200))


@pytest.mark.slow
@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['algorithm']}-{row['dataset']}")
def test_error_agrees_with_the_original(row):
    assert reference.agrees(row, gap(row, row["algorithm"]))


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
