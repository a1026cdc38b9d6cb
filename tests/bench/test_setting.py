"""Keys, and the trials that they seed."""

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.hb import HB
from dpcomp.algorithms.ranges.identity import Identity
from dpcomp.algorithms.ranges.partition import Partition
from dpcomp.bench.setting import Setting
from dpcomp.bench.task import content_key
from tests.bench.support import COUNTS, problem


def setting(label="partition", epsilon=1.0, seed=0, **options):
    return Setting(problem(**options), registry.resolve("ranges", label), epsilon, seed)


def test_the_key_is_pinned():
    # A new key orphans every stored result, and changes every published figure.
    assert setting().key == "a5d9eaffc45419adc893ffb99e19417eb7846f2f9a7eb34430d6c443a1885143"


def test_order_and_spelling_do_not_change_a_key():
    assert content_key({"a": 1, "b": 2}) == content_key({"b": 2, "a": 1})
    assert setting("agrid:c=3:alpha=0.2").key == setting("AGrid:alpha=.20:c=3.0").key
    assert setting("partition:width=4").key == setting("partition").key


def test_a_numbers_type_does_not_change_a_key():
    assert setting(epsilon=1).key == setting(epsilon=np.float32(1)).key == setting().key
    assert setting(seed=np.int64(0)).key == setting().key
    assert setting(scale=1e3).key == setting(scale=np.int64(1000)).key == setting(scale=1000).key


def test_whatever_can_change_a_score_changes_the_key():
    class Edited(Partition):
        version = Partition.version + 1

    settings = [
        setting(),
        setting("partition:width=5"),
        setting("identity"),
        setting("uniform"),
        Setting(problem(), Edited(), 1.0, 0),
        setting(epsilon=1.0000001),
        setting(seed=1),
        setting(scale=1000),
        setting(scale=1001),
        setting(workload="random:seed=1"),
        setting(workload="random:seed=2"),
        setting(counts=COUNTS[::-1]),
        setting(counts=np.add(COUNTS, 0.25)),
        setting(counts=np.add(COUNTS, 0.5)),
        setting(counts=np.reshape(COUNTS, (2, 4))),
        setting(counts=np.reshape(COUNTS, (4, 2))),
    ]
    assert len({each.key for each in settings}) == len(settings)


@pytest.mark.parametrize(
    ("trials", "sizes"), [(1, [1]), (5, [5]), (12, [5, 5, 2]), (25, [5, 5, 5, 5, 5])]
)
def test_five_runs_share_a_sample(trials, sizes):
    assert problem().task.batch_sizes(trials) == sizes


def test_no_two_trials_share_noise():
    # Identity's error is its noise alone, so shared noise would give equal errors on any sample.
    errors = [
        setting("identity", seed=seed, scale=1000).run_batch(sample, 5)["rmse"]
        for seed in (0, 1)
        for sample in range(4)
    ]
    assert len(np.unique(np.round(errors, 8))) == 40


@pytest.mark.parametrize("workload", ["random", "all-ranges"])
def test_more_trials_leave_the_earlier_ones_as_they_were(workload):
    chosen = Setting(problem(np.arange(600).reshape(20, 30), workload, 5000), HB(), 0.5, 0)
    few, all_five = chosen.run_batch(1, 2), chosen.run_batch(1, 5)
    for score in all_five.keys() - {"cpu_seconds"}:
        assert np.array_equal(few[score], all_five[score][:2]), score


def test_a_trial_can_be_replayed_alone():
    on = problem(workload="identity", scale=1000)
    chosen, x = Setting(on, Identity(), 0.5, 3), on.sample(3, 1)
    (estimate,) = on.release(Identity(), 0.5, x, chosen.noise([7]))
    assert chosen.run_batch(1, 5)["max_error"][2] == pytest.approx(np.abs(estimate - x).max())
