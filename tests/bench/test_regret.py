import numpy as np
import pytest

from dpcomp.bench.regret import rank_by_regret


def _errors(means, rng, spread=0.05):
    return np.array(means, float)[:, None] * rng.lognormal(0, spread, (len(means), 5))


def test_regret_is_the_geometric_mean_of_ratios_to_each_cases_best():
    rng = np.random.default_rng(0)
    means = {"a": [1, 800], "b": [4, 100], "c": [16, 400]}
    ranked = rank_by_regret({name: _errors(each, rng, 0) for name, each in means.items()})
    assert list(ranked) == ["b", "a", "c"]
    assert [each.regret for each in ranked.values()] == pytest.approx([2, 8**0.5, 8])
    assert [each.rank for each in ranked.values()] == [1, 2, 3]
    assert ranked["a"].competitive == [True, False]


def test_equal_algorithms_share_a_rank_and_the_next_one_skips_it():
    rng = np.random.default_rng(0)
    means = {"best": 1, "twin": 2, "other twin": 2, "last": 3}
    ranked = rank_by_regret({name: _errors([each] * 12, rng) for name, each in means.items()})
    assert [(each.rank, each.is_tied) for each in ranked.values()] == [
        (1, False),
        (2, True),
        (2, True),
        (4, False),
    ]


def test_no_rank_ends_between_two_entries_that_are_level():
    rng = np.random.default_rng(0)
    ranked = rank_by_regret({step: _errors([1.01**step] * 12, rng, 0.1) for step in range(30)})
    assert {each.rank for each in ranked.values()} == {1}
    assert ranked[29].low > ranked[0].high


def test_intervals_cover_the_true_regret_and_equals_are_seldom_separated():
    rng, covered, separated = np.random.default_rng(0), 0, 0
    for _ in range(400):
        entries = {name: _errors([mean] * 12, rng, 0.2) for name, mean in enumerate([1, 3, 3])}
        ranked = rank_by_regret(entries)
        covered += ranked[1].low <= 3 <= ranked[1].high
        separated += ranked[1].rank != ranked[2].rank
    assert 0.92 < covered / 400 < 0.98
    assert separated / 400 < 0.05


def test_no_error_at_all_leaves_every_figure_finite():
    ranked = rank_by_regret({"exact": np.zeros((2, 5)), "noisy": np.ones((2, 5))})
    assert ranked["exact"].regret == 1
    assert np.isfinite(ranked["noisy"].high)
    assert rank_by_regret({}) == {}
