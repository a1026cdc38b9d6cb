"""UGrid and AGrid, whose grids depend on the data, against plain loops over the same noise."""

import itertools
import math

import numpy as np
import pytest

from dpcomp.algorithms.ranges.agrid import AGrid
from dpcomp.algorithms.ranges.ugrid import UGrid
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Noise
from dpcomp.privacy.tape import Tape
from tests.tasks.ranges.support import ragged, usual_workload


def record(algorithm, x, epsilon):
    stream = Tape(0)
    (estimate,) = algorithm.release(x, usual_workload(x.shape), Budget(epsilon), Noise([stream]))
    return estimate, stream.steps


def tiles(shape, side):
    cuts = [[slice(start, start + side) for start in range(0, length, side)] for length in shape]
    return list(itertools.product(*cuts))


@pytest.mark.parametrize(("records", "side"), [(0, 50), (1, 50), (2000, 7), (10**6, 1)])
def test_ugrid_sizes_its_blocks_by_records_times_epsilon(records, side):
    x = np.zeros((50, 20))
    x[11, 3] = records
    estimate, (blocks,) = record(UGrid(), x, epsilon=0.1)
    for tile, total in zip(tiles(x.shape, side), blocks.result.flat, strict=True):
        np.testing.assert_allclose(estimate[tile], total / x[tile].size)


def test_strict_mode_pays_a_twentieth_for_the_count():
    x = ragged((20, 20))
    _, (count, blocks) = record(UGrid(strict=True), x, epsilon=2.0)
    assert count.values == x.sum()
    assert (1 / count.frame, 1 / blocks.frame) == pytest.approx((0.1, 1.9))


@pytest.mark.parametrize(("shape", "epsilon"), [((64, 64), 0.05), ((75, 53), 0.4), ((64, 90), 1.0)])
def test_agrid_refines_and_reconciles_each_block(shape, epsilon):
    x, alpha = ragged(shape), 0.3
    estimate, (coarse, fine) = record(AGrid(alpha=alpha), x, epsilon)
    assert (1 / coarse.frame, 1 / fine.frame) == pytest.approx((0.3 * epsilon, 0.7 * epsilon))

    per_side = max(10, math.floor(math.sqrt(epsilon * x.sum() / 10) / 4))
    side = math.floor(math.sqrt(x.size) / per_side)
    draws = iter(fine.result - fine.values)
    expected, part_counts = np.zeros(shape), set()
    for tile, total in zip(tiles(shape, side), coarse.result.flat, strict=True):
        block = x[tile]
        cuts = max(1, math.floor(math.sqrt(max(total, 0) * (1 - alpha) * epsilon / 5)))
        parts = tiles(block.shape, max(1, math.floor(math.sqrt(block.size) / cuts)))
        counts = [block[part].sum() + next(draws) for part in parts]
        weight = alpha**2 * len(parts) / (alpha**2 * len(parts) + (1 - alpha) ** 2)
        correction = weight * (total - sum(counts)) / len(parts)
        for part, count in zip(parts, counts, strict=True):
            expected[tile][part] = (count + correction) / block[part].size
        part_counts.add(len(parts))
    assert len(part_counts) > 2
    np.testing.assert_allclose(estimate, expected, atol=1e-8)
