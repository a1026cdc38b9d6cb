import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from dpcomp.algorithms.ranges.common.queries import AllRanges
from dpcomp.algorithms.ranges.common.workloads import (
    MAX_QUERIES,
    STANDARD,
    default_workload,
    listed_workload,
    standard_workload,
)
from dpcomp.errors import InputError
from tests.tasks.ranges.support import query_matrix

pytestmark = pytest.mark.filterwarnings("error")


def ranges(workload):
    return [
        tuple(zip(lo, hi, strict=True))
        for lo, hi in zip(workload.lo.tolist(), workload.hi.tolist(), strict=True)
    ]


@pytest.mark.parametrize("name", STANDARD)
@settings(derandomize=True, deadline=None, database=None, max_examples=15)
@given(shape=st.lists(st.integers(1, 7), min_size=1, max_size=2).map(tuple))
def test_answers_are_those_of_the_dense_matrix(name, shape):
    workload = standard_workload(name, shape)
    cells = np.random.default_rng(0).integers(-(2**40), 2**40, (3, *shape)).astype(float)
    expected = cells.reshape(3, -1) @ query_matrix(workload).T
    assert np.array_equal(workload.answer(cells), expected)
    assert np.array_equal(workload.answer(cells[0]), expected[0])


def test_prefix_and_identity_ask_what_they_say():
    assert np.array_equal(query_matrix(standard_workload("prefix", (5,))), np.tri(5))
    prefixes = query_matrix(standard_workload("prefix", (2, 3)))
    assert np.array_equal(prefixes, np.kron(np.tri(2), np.tri(3)))
    assert np.array_equal(query_matrix(standard_workload("identity", (2, 3))), np.eye(6))


def test_the_default_depends_on_the_dimensions():
    assert (default_workload((9,)), default_workload((9, 9))) == ("prefix", "random")
    assert len(standard_workload("random", (9, 9))) == 2000


@pytest.mark.parametrize("shape", [(1,), (6,), (1, 4), (4, 3)])
def test_all_ranges_lists_each_range_once(shape):
    per_axis = [itertools.combinations_with_replacement(range(side), 2) for side in shape]
    expected = list(itertools.product(*per_axis))
    assert sorted(ranges(AllRanges(shape))) == expected
    assert len(AllRanges(shape)) == len(expected)


def test_one_of_billions_of_ranges_can_be_taken():
    workload = AllRanges((2**20,))
    assert ranges(workload.take(np.array([len(workload) - 2**20]))) == [((0, 2**20 - 1),)]


def test_random_ranges_have_a_uniform_length_then_a_uniform_place():
    seen = Counter(ranges(standard_workload("random:queries=8000", (4,))))
    assert len(seen) == 10
    expected = [8000 / 4 / (4 - (hi - lo)) for ((lo, hi),) in seen]
    assert stats.chisquare(list(seen.values()), expected).pvalue > 0.001


def test_workloads_that_differ_have_different_keys():
    labels = [*STANDARD, "random:seed=1", "random:seed=2", "random:queries=1999"]
    keys = [standard_workload(label, shape).key for label in labels for shape in [(6,), (2, 3)]]
    keys += [listed_workload(np.zeros((1, 1)), np.ones((1, 1)), (side,)).key for side in (2, 3)]
    assert len(set(keys)) == len(keys)


def test_the_same_queries_have_the_same_key():
    drawn = standard_workload("random", (5, 9))
    assert standard_workload("Random:seed=0:queries=2000", (5, 9)).key == drawn.key
    assert listed_workload(drawn.lo * 1.0, drawn.hi * 1.0, (5, 9)).key == drawn.key


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("prefixes", "no workload “prefixes”. Choose from prefix"),
        ("prefix:seed=1", "takes no parameters"),
        ("random:size=5", "whole numbers"),
        ("random:seed=-1", "whole numbers"),
        ("random:queries=1.5", "whole numbers"),
        ("random:shortest=30:longest=20", "percentages"),
        ("random:longest=101", "percentages"),
        ("random:queries=0", "not 0"),
        (f"random:queries={MAX_QUERIES + 1}", "not 1,048,577"),
        ("all-ranges", "up to about 256x256"),
    ],
)
def test_a_bad_label_is_refused(label, message):
    with pytest.raises(InputError, match=message):
        standard_workload(label, (512, 512))


@pytest.mark.parametrize(
    ("lo", "hi", "fault"),
    [
        ([0, 0.5], [1, 1], "not a whole number"),
        ([0, 0], [math.nan, 1], "missing"),
        ([0, 0], [1, math.inf], "not a whole number"),
        ([2, 0], [1, 1], "ends before it starts"),
        ([-1, 0], [1, 1], "outside the domain of 4x8"),
        ([0, 0], [4, 1], "outside the domain"),
        ([0, 0], [1, 1e30], "outside the domain"),
    ],
)
def test_a_bad_range_is_refused_by_its_number(lo, hi, fault):
    with pytest.raises(InputError, match=f"Query 2 .*{fault}"):
        listed_workload(np.array([[0, 0], lo], float), np.array([[3, 7], hi], float), (4, 8))


@pytest.mark.parametrize(
    ("lo_shape", "hi_shape", "message"),
    [
        ((3, 1), (3, 1), "1D ranges and the data is 2D"),
        ((0, 2), (0, 2), "not 0"),
        ((3, 2), (1, 2), "a start and an end"),
        ((3, 2), (3, 1), "a start and an end"),
        ((3,), (3,), "a start and an end"),
    ],
)
def test_a_list_of_the_wrong_shape_is_refused(lo_shape, hi_shape, message):
    with pytest.raises(InputError, match=message):
        listed_workload(np.zeros(lo_shape), np.zeros(hi_shape), (4, 8))
