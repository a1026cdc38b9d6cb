"""The data generator, and the problem's stored form."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dpcomp.algorithms.ranges.common.queries import AllRanges
from dpcomp.errors import InputError
from dpcomp.tasks.ranges.problem import RangeProblem
from tests.bench.support import COUNTS, contestant, problem, run


def test_without_a_scale_every_sample_is_the_data():
    assert problem().samples == 1
    assert problem().sample(3, 7).tolist() == list(COUNTS)


def test_samples_are_multinomial_draws_from_the_datas_shape():
    on, counts = problem(scale=2000), np.array(COUNTS)
    samples = np.array([on.sample(0, number) for number in range(400)])
    assert (samples.sum(axis=1) == 2000).all()
    assert not samples[:, counts == 0].any()
    pooled = samples.sum(axis=0)[counts > 0]
    assert stats.chisquare(pooled, 800 * counts[counts > 0]).pvalue > 0.001
    assert samples[:, -1].var() == pytest.approx(2000 * 0.8 * 0.2, rel=0.25)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32])
def test_the_arrays_type_changes_neither_key_nor_samples(dtype):
    counts = np.array([[200, 0, 7], [255, 3, 91]])
    usual, other = problem(counts, scale=10**12), problem(counts.astype(dtype), scale=10**12)
    assert other.key == usual.key
    assert np.array_equal(other.sample(0, 0), usual.sample(0, 0))


def test_a_sample_depends_on_seed_and_number_but_not_on_the_workload():
    on = problem(scale=10**6)
    samples = {on.sample(seed, number).tobytes() for seed in (0, 1) for number in (0, 1)}
    assert len(samples) == 4
    assert problem(workload="identity", scale=10**6).sample(np.int64(1), 1).tobytes() in samples


def test_all_algorithms_and_epsilons_meet_the_same_samples():
    met = {}

    def spy(name):
        def body(estimates, x, workload, epsilon):
            met.setdefault((name, epsilon), []).append((len(estimates), x.tolist()))
            return estimates

        return contestant(name, body)

    on = problem(scale=10**4)
    run([spy("a"), spy("b")], on, epsilons=[0.1, 1.0], trials=12)
    expected = [(runs, on.sample(0, number).tolist()) for number, runs in enumerate([5, 5, 2])]
    assert list(met.values()) == [expected] * 4


@pytest.mark.parametrize(
    ("counts", "scale", "message"),
    [
        ([0, 0], 10, "no records to resample"),
        ([1, 2], 0, "scale must be"),
        ([1, 2], -5, "scale must be"),
        ([1, 2], 2.5, "scale must be"),
        ([1, 2], math.nan, "scale must be"),
        ([1, 2], 10**19, "scale must be"),
        ([1, -2], None, "negative"),
        ([1, math.nan], None, "missing"),
        ([1, math.inf], None, "infinite"),
    ],
)
def test_impossible_data_is_refused(counts, scale, message):
    with pytest.raises(InputError, match=message):
        problem(counts, scale=scale)


def test_a_workload_for_another_domain_is_refused():
    with pytest.raises(InputError, match="3x2 cells and the data has 2x3"):
        RangeProblem(np.ones((2, 3), int), AllRanges((3, 2)))


@pytest.mark.parametrize("counts", [COUNTS, [[2**40, 0, 1], [4, 5, 6]], [0.5, 2.25]])
@pytest.mark.parametrize("workload", ["random:queries=9", "all-ranges"])
@pytest.mark.parametrize("scale", [None, 1000])
def test_a_stored_problem_comes_back_the_same(counts, workload, scale):
    original = problem(counts, workload, scale)
    restored = RangeProblem.from_bytes(original.to_bytes())
    assert (restored.key, restored.scale) == (original.key, scale)
    assert type(restored.workload) is type(original.workload)
    assert np.array_equal(restored.sample(0, 1), original.sample(0, 1))


def test_a_problem_stored_by_the_first_version_is_still_read():
    # Databases hold such files. Never regenerate this one.
    stored = RangeProblem.from_bytes((Path(__file__).parent / "stored-problem.npz").read_bytes())
    assert stored.counts.tolist() == [[3, 0, 1], [4, 1, 5]]
    assert stored.workload.lo.tolist() == [[0, 0], [1, 1]]
    assert stored.workload.hi.tolist() == [[1, 0], [1, 2]]
    assert stored.scale == 1000
    assert stored.key == "6df5cb6fda186afc980646cd055b2df41953649e7e5b8c43dc72f04a913a66d9"
