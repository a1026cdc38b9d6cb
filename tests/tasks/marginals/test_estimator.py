"""Private-PGM against the full table of a small domain, and against its authors' own."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

from dpcomp.algorithms.marginals.common.estimator import Measurement, estimated_total, fit
from dpcomp.algorithms.marginals.common.junction_tree import junction_tree, linked, unlinked
from dpcomp.algorithms.marginals.common.table import subsets_of, summed, widened
from tests.tasks.marginals import reference

CYCLE = [(0, 1), (1, 2), (2, 3), (0, 3), (1,), (1, 2), (4,)]
SIZES = (3, 2, 4, 3, 2)


@st.composite
def structures(draw):
    sizes = tuple(draw(st.lists(st.integers(1, 4), min_size=1, max_size=6)))
    some = st.sets(st.integers(0, len(sizes) - 1), min_size=1, max_size=3)
    return sizes, [tuple(sorted(each)) for each in draw(st.lists(some, min_size=1, max_size=7))]


def noisy(sizes, marginals, sigma=5.0):
    rng, everything = np.random.default_rng(0), tuple(range(len(sizes)))
    full = rng.lognormal(0, 1, sizes)
    full *= 1000 / full.sum()
    true = [summed(full, everything, columns) for columns in marginals]
    return [
        Measurement(columns, x + rng.normal(0, sigma, x.shape), sigma**2)
        for columns, x in zip(marginals, true, strict=True)
    ]


@given(structures())
def test_the_tree_holds_every_marginal_and_each_columns_cliques_are_joined(structure):
    sizes, marginals = structure
    tree = junction_tree(sizes, linked(unlinked(len(sizes)), marginals))
    assert all(any({*each} <= {*clique} for clique in tree.cliques) for each in marginals)
    for column in range(len(sizes)):
        holding = [at for at, clique in enumerate(tree.cliques) if column in clique]
        assert sum(column not in tree.separator(at) for at in holding) == 1


@settings(deadline=None, max_examples=40)
@given(structures())
def test_every_marginal_is_that_of_the_full_table_which_the_potentials_give(structure):
    sizes, marginals = structure
    measurements, everything = noisy(sizes, marginals), tuple(range(len(sizes)))
    model = fit(sizes, measurements, 30, fit(sizes, measurements[:1], 30))
    full = np.ones(sizes)
    for columns, potential in model.potentials.items():
        full = full * np.exp(widened(potential - potential.max(), columns, everything))
    full *= model.total / full.sum()
    for columns in subsets_of(everything):
        assert model.marginal(columns) == pytest.approx(summed(full, everything, columns), abs=1e-3)


def test_it_finds_the_least_squares_fit_among_all_tables():
    measurements, everything = noisy(SIZES, CYCLE, sigma=30), tuple(range(len(SIZES)))
    cells = np.eye(np.prod(SIZES)).reshape(-1, *SIZES)
    parts = [*CYCLE, ()]
    design = np.array(
        [np.concatenate([summed(x, everything, y).ravel() for y in parts]) for x in cells]
    )
    design[:, -1] *= 1e4
    wanted = [*(x.counts.ravel() for x in measurements), [1e4 * estimated_total(measurements)]]
    best = nnls(design.T, np.concatenate(wanted))[0].reshape(SIZES)
    model = fit(SIZES, measurements, 5000)
    for columns in CYCLE:
        assert model.marginal(columns) == pytest.approx(summed(best, everything, columns), abs=0.3)


def test_it_agrees_with_mbi_on_unmeasured_marginals_too():
    pytest.importorskip("mbi", reason="the extra `reference` is not installed")
    measurements = noisy(SIZES, CYCLE)
    ours, theirs = (
        fit(SIZES, measurements, 5000),
        reference.fitted_by_mbi(SIZES, measurements, 5000),
    )
    for columns in itertools.combinations(range(len(SIZES)), 3):
        assert ours.marginal(columns) == pytest.approx(theirs(columns), abs=0.05)


def test_rows_follow_the_model_and_unrelated_columns_stay_unrelated():
    measurements = [x._replace(counts=100 * x.counts) for x in noisy(SIZES, CYCLE)]
    model = fit(SIZES, measurements, 500)
    rows = model.rows(np.random.default_rng(0))
    assert len(rows) == int(model.total)
    for columns, most in [((0, 1), 12), ((2, 3), 12), ((0, 4), 400)]:
        assert rows.marginal(columns) == pytest.approx(model.marginal(columns), abs=most)


def test_a_column_related_to_hundreds_neither_overflows_nor_underflows():
    sizes = (50,) * 300
    model = fit(sizes, [Measurement((0, x), np.eye(50) * 1e6, 1.0) for x in range(1, 300)], 40)
    pair = model.marginal((7, 9))
    assert pair.sum() == pytest.approx(5e7)
    assert pair.trace() > pair.sum() / 2
