"""The audit accuses no built-in, and catches two faults that published code has had."""

import pytest

import dpcomp
from dpcomp.algorithms import registry
from dpcomp.bench.audit import audit
from dpcomp.bench.programs.submitted import resolve_local
from dpcomp.tasks.graph.audit import STAGES

pytestmark = pytest.mark.slow

LADDER_WITHOUT_DISTANCE = """
import numpy as np
MANIFEST = {"task": "graph", "problems": ["edge-triangles"]}

def run(edges, nodes, question, epsilon, rng):
    from scipy.sparse import csr_array
    joined = csr_array((np.ones(len(edges)), edges.T), shape=(nodes, nodes))
    joined = joined + joined.T
    paths = joined @ joined
    local = max(1, (paths - paths * csr_array(np.eye(nodes))).max())
    rung = rng.geometric(1 - np.exp(-epsilon / 2))
    width = int(min(local + rung - 1, max(nodes - 2, 1)))
    return (paths * joined).sum() / 6 + rng.choice([-1, 1]) * rng.integers(1, width + 1)
"""
TRUNCATION_WITH_A_SMALLER_SCALE = """
import numpy as np
MANIFEST = {"task": "graph", "problems": ["node-degrees"]}

def run(edges, nodes, question, epsilon, rng, bound=7):
    is_kept = np.bincount(edges.ravel(), minlength=nodes) <= bound
    degrees = np.bincount(edges[is_kept[edges].all(axis=1)].ravel(), minlength=nodes)[is_kept]
    computed = (2 * bound + 1) * (1 + nodes - is_kept.sum()) * 6 / epsilon
    scale = min(computed, 1 / epsilon)
    counts = np.bincount(degrees, minlength=question.max_nodes)
    return counts + scale * rng.standard_cauchy(len(counts))
"""


@pytest.mark.parametrize("name", registry.installed("graph"))
def test_no_built_in_is_accused(name):
    report = audit(STAGES, registry.resolve("graph", name), effort=0.1)
    assert report.verdict == report.tracing.verdict == "no-violation-found"


@pytest.mark.parametrize(
    "source",
    [LADDER_WITHOUT_DISTANCE, TRUNCATION_WITH_A_SMALLER_SCALE],
    ids=["ladder", "truncation"],
)
def test_too_little_noise_is_caught_from_the_outputs_alone(tmp_path, source):
    (path := tmp_path / "faulty.py").write_text(source)
    report = audit(STAGES, resolve_local("graph", str(path)), effort=0.25)
    assert report.verdict == "violation" and report.tracing is None


def test_tracing_catches_a_smooth_bound_that_is_not_smooth(monkeypatch):
    from dpcomp.algorithms.graph import smooth

    usual = smooth.local_sensitivities
    monkeypatch.setattr(smooth, "local_sensitivities", lambda *given: usual(*given)[:1])
    assert audit(STAGES, smooth.Smooth(), effort=0.1).tracing.verdict == "violation"


def test_the_example_passes_and_beats_the_baseline():
    example = "examples/degrees.py"
    assert audit(STAGES, resolve_local("graph", example), effort=0.25).has_passed
    rows = dpcomp.graph("country-borders", algorithms=[example, "histogram"], epsilons=1)
    assert rows["mean_ks"][0] < rows["mean_ks"][1] / 2


@pytest.mark.parametrize("problems", ["", ', "problems": ["triangles"]'])
def test_a_program_must_say_which_problems_it_takes(tmp_path, problems):
    (path := tmp_path / "mine.py").write_text(f'MANIFEST = {{"task": "graph"{problems}}}')
    with pytest.raises(dpcomp.InputError, match="problems must list some of edge-degrees"):
        dpcomp.audit(path)
