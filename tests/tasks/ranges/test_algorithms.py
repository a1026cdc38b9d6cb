"""What every range-query algorithm must do, beside what ../test_conformance.py asks of all."""

import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.base import RangeAlgorithm
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.guarantees import Guarantee
from dpcomp.privacy.targets import PURE
from tests.tasks.ranges.replay import check_privacy
from tests.tasks.ranges.support import noise, ragged, release, usual_workload

INSTALLED = registry.installed("ranges")
CONTESTANTS = {
    label: registry.resolve("ranges", label)
    for name, kind in INSTALLED.items()
    for label in [name, *([f"{name}:strict=true"] if "strict" in kind().parameters else [])]
}
PRIVATE = {
    label: each for label, each in CONTESTANTS.items() if each.guarantee is not Guarantee.NONE
}
ORDINARY = [(48,), (24, 30)]


def every(contestants):
    return pytest.mark.parametrize("algorithm", contestants.values(), ids=contestants)


def every_with_shape(contestants, shapes):
    """Each algorithm with each shape of its dimensions. It may not decline these."""
    cases = [
        pytest.param(algorithm, shape, id=f"{label}-{'x'.join(map(str, shape))}")
        for label, algorithm in contestants.items()
        for shape in shapes
        if len(shape) in algorithm.dimensions
    ]
    return pytest.mark.parametrize(("algorithm", "shape"), cases)


def assert_works_or_declines(algorithm, x, epsilon=1.0, workload=None):
    """It may decline another number of dimensions, or a domain past 1,024 cells."""
    if (reason := algorithm.declines(workload or usual_workload(x.shape))) is None:
        return assert_works(algorithm, x, epsilon, workload)
    assert reason.strip()
    assert x.ndim not in algorithm.dimensions or x.size > 1024, reason
    return None


def assert_works(algorithm, x, epsilon=1.0, workload=None):
    workload = workload or usual_workload(x.shape)
    assert algorithm.declines(workload) is None
    assert x.ndim in algorithm.dimensions
    before, budget = x.copy(), Budget(PURE.allowance(algorithm.guarantee, epsilon))
    estimates = algorithm.release(x, workload, budget, noise(range(2)))
    assert estimates.shape == (2, *x.shape)
    assert estimates.dtype == np.float64
    assert np.isfinite(estimates).all()
    assert np.array_equal(x, before)
    assert not np.shares_memory(estimates, x)
    # Exact but for the rounding of the last stage's share.
    assert abs(math.fsum(budget.stages.values()) - budget.total) <= math.ulp(budget.total)
    assert 0 < algorithm.seconds_per_trial(workload) < math.inf


def test_the_basic_algorithms_are_covered():
    assert PRIVATE.keys() >= {
        *("agrid", "h", "hb", "identity", "partition", "privelet", "quadtree", "ugrid", "uniform"),
        *("agrid:strict=true", "ugrid:strict=true"),
    }


@pytest.mark.parametrize("kind", INSTALLED.values(), ids=INSTALLED)
def test_says_which_dimensions_it_takes(kind):
    assert issubclass(kind, RangeAlgorithm)
    assert kind.dimensions in [(1,), (2,), (1, 2)]
    assert all(field.metadata["meaning"] for field in dataclasses.fields(kind))


@every(CONTESTANTS)
def test_strict_mode_is_offered_for_whatever_is_taken_as_public(algorithm):
    is_lenient = algorithm.parameters.get("strict") is False
    assert algorithm.public == (("record count",) if is_lenient else ())


@every(CONTESTANTS)
@pytest.mark.parametrize(
    "shape",
    [
        (1,),
        (2,),
        (17,),
        (97,),
        (5000,),
        (1, 1),
        (1, 7),
        (7, 1),
        (13, 31),
        (8, 32),
        (50, 20),
        (50, 100),
    ],
    ids=str,
)
def test_awkward_shapes_work_or_are_declined(algorithm, shape):
    assert_works_or_declines(algorithm, ragged(shape))


@every_with_shape(CONTESTANTS, [(20,), (6, 11)])
@pytest.mark.parametrize(
    ("factor", "epsilon"),
    [
        pytest.param(0, 1.0, id="no records"),
        pytest.param(2**33 + 1, 1.0, id="counts beyond 2^32"),
        pytest.param(0.37, 1.0, id="float counts"),
        pytest.param(1, 1e-9, id="tiny epsilon"),
        pytest.param(1e-3, 1e-3, id="under one record"),
        pytest.param(1, 1e6, id="huge epsilon"),
    ],
)
def test_extreme_counts_and_epsilons_work(algorithm, shape, factor, epsilon):
    assert_works(algorithm, ragged(shape) * factor, epsilon)


@every_with_shape(CONTESTANTS, [(20,), (6, 11)])
@pytest.mark.parametrize("label", ["random:queries=1", "identity", "prefix", "all-ranges"])
def test_any_workload_works(algorithm, shape, label):
    assert_works(algorithm, ragged(shape), workload=standard_workload(label, shape))


@every(CONTESTANTS)
@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(
    shape=st.tuples(st.integers(1, 130)) | st.tuples(st.integers(1, 33), st.integers(1, 33)),
    factor=st.sampled_from([1, 0, 0.37, 2**24 + 1, 2**33 + 1]),
    exponent=st.floats(-8, 4),
    queries=st.integers(1, 30),
    seed=st.integers(0, 1000),
)
def test_any_problem_works_or_is_declined(algorithm, shape, factor, exponent, queries, seed):
    workload = standard_workload(f"random:queries={queries}:seed={seed}", shape)
    assert_works_or_declines(algorithm, ragged(shape, seed) * factor, 10**exponent, workload)


@every_with_shape(CONTESTANTS, [(32,), (8, 8)])
@pytest.mark.parametrize("count", [2**26 + 4, 2**33 + 301])
def test_large_counts_are_not_rounded(algorithm, shape, count):
    # Flat data biases no algorithm and the noise is slight. float32 would be off by 4 or more.
    x = np.full(shape, float(count))
    assert np.abs(release(algorithm, x, epsilon=1e5) - x).max() < 2


@every_with_shape(CONTESTANTS, ORDINARY)
def test_a_trial_does_not_depend_on_those_beside_it(algorithm, shape):
    x = ragged(shape)
    # As the referee hands it over.
    x.flags.writeable = False
    together = release(algorithm, x, trials=range(5))
    for trials in ([3], [4, 0], [1, 2, 3]):
        assert release(algorithm, x, trials=trials).tobytes() == together[trials].tobytes()


@every_with_shape(CONTESTANTS, ORDINARY)
def test_trials_differ(algorithm, shape):
    estimates = release(algorithm, ragged(shape), trials=range(5))
    assert len({estimate.tobytes() for estimate in estimates}) == 5


@pytest.mark.slow
@every_with_shape(PRIVATE, [(4,), (5,), (100,), (2, 2), (1, 5), (4, 4), (5, 5), (10, 10)])
def test_no_neighbour_loses_more_than_epsilon(algorithm, shape):
    # With few occupied cells, there are few enough moves to try them all.
    x = np.zeros(shape)
    x.flat[[0, x.size // 2, -1]] = [1, 140, 9]
    assert check_privacy(algorithm, x, usual_workload(shape), epsilon=0.7) > 0


@every_with_shape(PRIVATE, [(300,), (45, 38)])
@pytest.mark.parametrize("epsilon", [0.02, 2.0])
def test_privacy_holds_where_the_domain_is_large_enough_to_adapt_to(algorithm, shape, epsilon):
    x = ragged(shape)
    cells = {0, x.size - 1, int(x.argmax()), int(x.argmin()), x.size // 3, x.size // 3 + 1}
    assert check_privacy(algorithm, x, usual_workload(shape), epsilon, sorted(cells)) > 0
