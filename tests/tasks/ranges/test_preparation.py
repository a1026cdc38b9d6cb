"""Work that is done once: compiling, and what `prepared` keeps."""

import numpy as np
import pytest

from dpcomp.algorithms import compiled, prepared, registry
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.bench.task import warm_up_installed
from tests.tasks.ranges.support import ragged, release, usual_workload


def test_after_warming_up_no_trial_compiles():
    warm_up_installed()
    assert all(kernel.signatures for kernel in compiled._kernels)
    for kind in registry.installed("ranges").values():
        for shape in [(1,), (2,), (50,), (1, 1), (1, 9), (9, 1), (7, 30)]:
            if not kind().declines(usual_workload(shape)):
                release(kind(), ragged(shape))
                release(kind(), np.zeros(shape, order="F"))
    own = [kernel for kernel in compiled._kernels if ".ranges." in kernel.__module__]
    assert {len(kernel.signatures) for kernel in own} == {1}


def test_compiling_is_announced(caplog, monkeypatch):
    monkeypatch.setattr(compiled, "_kernels", set())
    scope = {}
    # Without a file there is no cache, as in an installation that cannot be written to.
    exec("def _add_one(n): return n + 1", scope)
    assert compiled.kernel(scope["_add_one"])(1) == 2
    assert "Compiling “add one”" in caplog.text


@pytest.fixture
def doubled():
    @prepared.prepared
    def doubled(x, workload=None):
        doubled.calls += 1
        return 2 * x

    doubled.calls = 0
    return doubled


def test_results_are_kept_by_content_and_cannot_be_changed(doubled):
    for label in ("prefix", "identity", "prefix"):
        result = doubled(np.ones(4), standard_workload(label, (4,)))
    assert doubled.calls == 2
    assert doubled(np.ones((2, 2))).shape != doubled(np.ones(4)).shape
    with pytest.raises(ValueError, match="read-only"):
        result[0] = 0


def zeros(share_of_limit):
    """The system hands out no memory for zeros that nobody touches."""
    return np.zeros(int(share_of_limit * prepared.MAX_BYTES), np.uint8)


@pytest.fixture
def computed():
    """Asks for results by name and size, and gives the names of those that had to be computed."""
    names = []

    @prepared.prepared
    def result(name, share_of_limit):
        names.append(name)
        return zeros(share_of_limit)

    def computed(*requests):
        for request in requests:
            result(*request)
        return names

    prepared.forget()
    yield computed
    prepared.forget()


def test_the_result_used_longest_ago_makes_room(computed):
    assert computed(*((name, 0.5) for name in "abacab")) == [*"abcb"]


def test_a_result_above_the_limit_is_kept_alone_until_the_next(computed):
    small, huge = ("small", 0.01), ("huge", 1.5)
    assert computed(small, huge, huge, small, huge) == ["small", "huge", "small", "huge"]


def test_the_number_of_results_is_limited_too(computed):
    assert computed(*((name, 1e-6) for name in [*range(257), 1, 0])) == [*range(257), 0]
