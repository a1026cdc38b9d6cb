"""Each fast routine against the slow, plain statement of what it computes."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.algorithms.ranges.common.curve import curve_through
from dpcomp.algorithms.ranges.common.deviations import growing_deviations, window_deviations
from dpcomp.algorithms.ranges.common.greedy_tree import greedy_tree
from dpcomp.algorithms.ranges.common.inference import infer_nodes
from dpcomp.algorithms.ranges.common.multiplicative import Weights
from dpcomp.algorithms.ranges.common.segmentation import least_errors
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.algorithms.ranges.dawa import DawaPenalised, cheapest_partition
from tests.tasks.ranges.support import query_matrix, ragged, release

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
seeds = st.integers(0, 10**6)
shapes = st.tuples(st.integers(1, 70)) | st.tuples(st.integers(1, 20), st.integers(1, 20))


def deviation(cells):
    return np.abs(cells - cells.mean()).sum()


def random_edges(cells, seed):
    rng = np.random.default_rng(seed)
    return np.union1d([0, cells], np.flatnonzero(rng.random(cells) < rng.random()))


@seeded
@given(st.integers(1, 40), seeds)
def test_deviations(cells, seed):
    x, edges = ragged(cells, seed), random_edges(cells, seed)
    for (power, last), found in np.ndenumerate(window_deviations(x)):
        window = x[max(0, last + 1 - 2**power) : last + 1]
        assert found == pytest.approx(deviation(window), abs=1e-8)
    forward, backward = growing_deviations(x, edges)
    for start, stop in itertools.pairwise(edges):
        for cell in range(start, stop):
            assert forward[cell] == pytest.approx(deviation(x[start : cell + 1]), abs=1e-8)
            assert backward[cell] == pytest.approx(deviation(x[cell:stop]), abs=1e-8)


@seeded
@given(st.integers(1, 10), seeds)
def test_the_cheapest_partition_is_the_cheapest_of_all(cells, seed):
    costs = np.random.default_rng(seed).laplace(size=(cells.bit_length(), cells))

    def cost(edges):
        widths = np.diff(edges)
        if (widths & (widths - 1)).any():
            return math.inf
        return (costs[np.log2(widths).astype(int), np.array(edges[1:]) - 1] + 0.7).sum()

    inner = range(1, cells)
    every = [[0, *cuts, cells] for k in range(cells) for cuts in itertools.combinations(inner, k)]
    assert cheapest_partition(costs, 0.7).tolist() == min(every, key=cost)


@seeded
@given(st.integers(2, 40), st.integers(1, 6), seeds, st.sampled_from([0, 2**33]))
def test_least_errors(cells, flat_run, seed, offset):
    x = ragged(cells, seed).repeat(flat_run)[:cells]
    table = least_errors(x + offset, cells - 1)
    least = [x[:end].var() * end if end else 0 for end in range(cells + 1)]
    for buckets in range(1, cells):
        np.testing.assert_allclose(table[buckets, buckets:], least[buckets:], atol=1e-6)
        least = [
            min((least[j] + x[j:end].var() * (end - j) for j in range(buckets, end)), default=0)
            for end in range(cells + 1)
        ]


@seeded
@given(st.integers(1, 30), seeds)
def test_inference_is_weighted_least_squares(nodes, seed):
    rng = np.random.default_rng(seed)
    parents = rng.integers(-1, np.arange(nodes))
    below = np.eye(nodes)
    for node in reversed(np.flatnonzero(parents >= 0)):
        below[parents[node]] += below[node]
    is_leaf = ~np.isin(range(nodes), parents)
    weights = rng.uniform(0.1, 1, nodes) * (is_leaf | (rng.random(nodes) < 0.6))
    measured, matrix = rng.normal(size=nodes), below[:, is_leaf]
    leaves = np.linalg.lstsq(weights[:, None] * matrix, weights * measured)[0]
    found = infer_nodes(parents, measured, weights**2)
    np.testing.assert_allclose(found, matrix @ leaves, atol=1e-9)


@seeded
@given(st.tuples(st.integers(1, 40), st.integers(1, 40)))
def test_the_curve_passes_every_cell_once_in_single_steps(shape):
    curve = curve_through(shape)
    assert (np.abs(np.diff(curve.rows)) + np.abs(np.diff(curve.columns)) == 1).all()
    visited = [curve.rows[curve.place_of_cell], curve.columns[curve.place_of_cell]]
    assert np.array_equal(visited, np.indices(shape))


def plain_greedy_tree(columns, depth=0):
    """Returns the error, k, the combined column, and the nodes' weights in depth-first order."""
    if (columns == columns[0]).all() and (len(columns) == 1 or np.isin(columns, [0, 1]).all()):
        return columns[0] @ columns[0], 1, columns[0], [1.0]
    halves = [plain_greedy_tree(h, depth + 1) for h in np.split(columns, [len(columns) // 2])]
    error, k, u = (halves[0][part] + halves[1][part] for part in range(3))
    decay = 2 ** (-depth / 2)
    gain = decay * u @ u + (1 - decay) * sum(half[2] @ half[2] for half in halves)
    own = np.arange(100) / 100
    rest = (1 - own) ** 2
    errors = (error - gain * decay * own**2 / (rest + decay * own**2 * k)) / rest
    best = errors.argmin()
    shrink = rest[best] + k * own[best] ** 2
    below = [(1 - own[best]) * weight for half in halves for weight in half[3]]
    return errors[best], k / shrink, u / shrink, [own[best], *below]


@seeded
@given(shapes, seeds)
def test_the_greedy_tree_is_that_of_the_dense_matrix(shape, seed):
    workload = standard_workload(f"random:queries=30:seed={seed}", shape)
    lines = np.array(
        [curve_through(shape).lay_out(q.reshape(shape)) for q in query_matrix(workload)]
    )
    edges = random_edges(lines.shape[1], seed)
    columns = (np.add.reduceat(lines, edges[:-1], axis=1) / np.diff(edges)).T
    np.testing.assert_allclose(greedy_tree(workload, edges).weights, plain_greedy_tree(columns)[3])


@settings(seeded, max_examples=15)
@given(shapes, st.integers(1, 60), seeds)
def test_multiplicative_weights(shape, queries, seed):
    workload = standard_workload(f"random:queries={queries}:seed={seed}", shape)
    matrix = query_matrix(workload)
    targets = np.random.default_rng(seed).normal(0.5, 0.5, len(workload))
    weights, shares = Weights(shape, len(workload)), np.full(matrix.shape[1], 1 / matrix.shape[1])
    for latest, target in enumerate(targets):
        weights.add(workload.lo[latest], workload.hi[latest], target)
        weights.sweep(2)
        for query in [*range(latest + 1)] * 2:
            shares *= np.exp(matrix[query] * (targets[query] - matrix[query] @ shares) / 2)
            shares /= shares.sum()
    np.testing.assert_allclose(weights.cell_shares().ravel(), shares, rtol=1e-8)


@pytest.mark.parametrize("shape", [(1, 1000), (1000, 1), (2, 500), (7, 143), (33, 33)])
def test_dawa_leaves_no_records_on_the_padding(shape):
    x = np.full(shape, 20.0)
    totals = release(DawaPenalised(), x, epsilon=0.1).sum(axis=(1, 2))
    assert totals == pytest.approx(x.sum(), rel=0.05)
