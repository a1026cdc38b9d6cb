"""The privacy arithmetic of the publishers and the schemes."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from dpcomp.algorithms import registry
from dpcomp.algorithms.ensembles.common.codes import CODES, code_width, delta, make_code
from dpcomp.algorithms.ensembles.curatorens import CuratorEns
from dpcomp.algorithms.publishing.diffgen import DiffGen
from dpcomp.algorithms.publishing.grid import NoisyGrid
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Stream

NUMBER = Attribute(0.0, 8.0)
CATEGORY = Attribute(0.0, 4.0, ((0.0, 2.0, 4.0), (0.0, 1.0, 2.0), (2.0, 3.0, 4.0)))
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)


def records(size, classes=3, seed=0, attributes=(NUMBER, CATEGORY, NUMBER)):
    rng = np.random.default_rng(seed)
    values = [rng.integers(0, int(each.hi) + each.is_numeric, size) for each in attributes]
    return Records(attributes, classes, np.array(values, float), rng.integers(0, classes, size))


def stream(seed=0):
    return Stream(np.random.default_rng(seed))


class Tape(Stream):
    """Draws outputs, or is handed another run's. Either way it sums their exact log density."""

    def __init__(self, seed, earlier=None):
        super().__init__(np.random.default_rng([seed, 0]))
        self._coins = np.random.default_rng([seed, 1])
        self._earlier = earlier and iter(earlier.outputs)
        self.outputs, self.log_density, self.scales = [], 0.0, []

    @property
    def coins(self):
        return self._coins

    def _output(self, draw):
        self.outputs.append(next(self._earlier) if self._earlier else draw(Stream(self._generator)))
        return self.outputs[-1]

    def measure(self, values, scale):
        output = self._output(lambda plain: plain.measure(values, scale))
        self.log_density += stats.laplace.logpdf(output, values, scale).sum()
        self.scales.append(scale)
        return output.copy()

    def pick(self, scores):
        output = self._output(lambda plain: plain.pick(scores))
        self.log_density += scores[output] - logsumexp(scores)
        return output

    def pick_point(self, edges, scores):
        output = self._output(lambda plain: plain.pick_point(edges, scores))
        total = logsumexp(scores, b=np.diff(edges))
        self.log_density += scores[edges.searchsorted(output) - 1] - total
        return output


def largest_loss(scheme, data, epsilon, seed):
    """Over the removal of each record. The same outputs must give the same tables."""
    first = Tape(seed)
    tables = scheme.publish(data, Budget(epsilon), first).tables
    losses = []
    for gone in range(len(data)):
        again = Tape(seed, first)
        neighbour = data.take(np.delete(np.arange(len(data)), gone))
        replayed = scheme.publish(neighbour, Budget(epsilon), again).tables
        for one, other in zip(tables, replayed, strict=True):
            assert np.array_equal(one.counts, other.counts)
            assert all(map(np.array_equal, one.cut.edges, other.cut.edges))
        losses.append(abs(first.log_density - again.log_density))
    return max(losses)


@pytest.mark.parametrize("publisher", registry.installed("publishing"))
@pytest.mark.parametrize("name", ["clientens", "noens", *(f"curatorens:code={c}" for c in CODES)])
def test_no_record_changes_the_density_of_a_release_by_more_than_epsilon(name, publisher):
    scheme = registry.resolve("ensembles", f"{name}:publisher={publisher}:specializations=3")
    losses = [largest_loss(scheme, records(8, seed=seed), 20.0, seed) for seed in range(3)]
    assert 2 < max(losses) <= 20 * (1 + 1e-9)


def test_that_check_catches_a_curator_who_does_not_divide_epsilon(monkeypatch):
    monkeypatch.setattr("dpcomp.algorithms.ensembles.curatorens.delta", lambda code: 1)
    scheme = CuratorEns(code="1-all", publisher=NoisyGrid(specializations=3))
    assert largest_loss(scheme, records(8), 20.0, seed=0) > 20


@seeded
@given(st.integers(1, 12), st.integers(1, 4), st.floats(0.01, 10))
def test_diffgen_spends_half_on_its_structure_and_half_on_counts(rounds, numeric, epsilon):
    data, budget, tape = records(50, attributes=(NUMBER,) * numeric), Budget(epsilon), Tape(0)
    DiffGen(specializations=rounds).publish(data, budget, tape)
    assert math.fsum(budget.stages.values()) == pytest.approx(epsilon)
    assert budget.stages["counts"] == epsilon / 2
    assert budget.stages["round 0"] == pytest.approx(epsilon / (numeric + 2 * rounds))
    assert tape.scales == [pytest.approx(2 / epsilon)]


@pytest.mark.parametrize("classes", [2, 3, 4, 5, 6, 7])
@pytest.mark.parametrize("code", CODES)
def test_a_record_enters_at_most_delta_releases(code, classes):
    entered, shares = np.zeros(classes), []

    class Spy(NoisyGrid):
        def publish(self, part, budget, stream):
            np.add.at(entered, part.values[0].astype(int), 1)
            shares.append(budget.epsilon)
            return super().publish(part, budget, stream)

    one_each = Records(
        (NUMBER,), classes, np.arange(classes, dtype=float)[None], np.arange(classes)
    )
    releases = CuratorEns(code=code, publisher=Spy()).publish(one_each, Budget(3), stream())
    assert entered.max() == releases.delta
    assert entered.min() >= 1
    assert shares == [pytest.approx(3 / releases.delta)] * releases.code.shape[1]
    known = {"1-1": classes - 1, "1-all": classes, "exhaustive": 2 ** (classes - 1) - 1}
    assert releases.delta == (1 if classes == 2 else known.get(code, releases.delta))


@seeded
@given(st.sampled_from(list(CODES)), st.integers(2, 9), st.integers(0, 40), st.floats(0, 0.8))
def test_a_code_tells_all_classes_apart_and_repeats_no_column(name, classes, width, zeros):
    code = make_code(name, classes, width, zeros, np.random.default_rng(0))
    assert len(np.unique(code, axis=0)) == classes
    assert ((code.max(axis=0) == 1) & (code.min(axis=0) == -1)).all()
    assert np.unique(np.hstack([code, -code]), axis=1).shape[1] == 2 * code.shape[1]
    assert delta(code) <= code.shape[1] <= max(code_width(name, classes, width), classes)


@pytest.mark.parametrize(("publisher", "scale"), [(DiffGen, 4), (NoisyGrid, 2)])
def test_empty_cells_get_rounded_laplace_noise(publisher, scale):
    empty = records(0, classes=20)
    tables = (publisher().publish(empty, Budget(0.5), stream(seed)) for seed in range(40))
    counts = np.concatenate([table.counts.ravel() for table in tables]).astype(int)
    edges = [-np.inf, *np.arange(12) + 0.5, np.inf]
    expected = len(counts) * np.diff(stats.laplace.cdf(edges, scale=scale))
    assert len(counts) > 10_000
    assert stats.chisquare(np.bincount(counts.clip(max=12)), expected).pvalue > 0.001


@pytest.mark.parametrize("publisher", [DiffGen, NoisyGrid])
def test_a_table_stops_at_the_limit_on_cells(publisher):
    table = publisher(specializations=50, max_cells=30).publish(records(99), Budget(1), stream())
    assert table.met_limit
    assert 10 < table.cut.cells <= 30


def test_with_little_noise_diffgen_finds_the_split_and_the_true_counts():
    data = records(400, classes=2)
    data = Records(data.attributes, 2, data.values, (data.values[2] > 5).astype(np.int64))
    table = DiffGen(specializations=1).publish(data, Budget(1e4), stream())
    assert table.cut.shape == {2: 2}
    assert 5 < table.cut.edges[2][1] <= 6
    assert table.counts.tolist() == np.diag(data.class_sizes).tolist()


def test_relabelled_records_sort_as_if_they_were_new():
    data = records(60, classes=4)
    for sides in itertools.product([-1, 0, 1], repeat=4):
        part = data.relabelled(np.array(sides), 2)
        values, labels = part.sorted_by(0)
        assert (np.diff(values) >= 0).all()
        assert sorted(zip(values, labels, strict=True)) == sorted(
            zip(part.values[0], part.labels, strict=True)
        )
