"""Classifiers that are trained privately and directly, and the figures beside them."""

import numpy as np
import pandas as pd
import pytest

import dpcomp
from dpcomp.algorithms import registry
from dpcomp.algorithms.records import Attribute, Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Stream

DIRECT = ["naive-bayes", "logistic"]


class Replayed(Stream):
    """Gives the same noisy answers on a neighbour, and adds up the privacy loss of doing so."""

    def __init__(self, earlier=()):
        super().__init__(np.random.default_rng(0))
        self.steps, self.earlier, self.loss = [], iter(earlier), 0.0

    def measure(self, values, scale):
        true, noisy = next(self.earlier, None) or (values, super().measure(values, scale))
        self.steps.append((true, noisy))
        self.loss += np.abs(true - values).sum() / scale
        return noisy


@pytest.mark.parametrize("name", DIRECT)
@pytest.mark.parametrize("epsilon", [0.5, 50])
def test_one_record_costs_at_most_epsilon_and_the_worst_nearly_all(name, epsilon):
    rng = np.random.default_rng(0)
    records = Records((Attribute(0, 1),) * 2, 3, rng.random((2, 300)), rng.integers(3, size=300))
    classifier, first, losses = registry.resolve("ensembles", name), Replayed(), []
    classifier.train(records, Budget(epsilon), first)
    for removed in range(0, 300, 10):
        second = Replayed(first.steps)
        classifier.train(records.take(np.delete(np.arange(300), removed)), Budget(epsilon), second)
        losses.append(second.loss / epsilon)
    assert 0.8 < max(losses) <= 1 + 1e-9


def test_balanced_accuracy_does_not_reward_guessing_the_largest_class():
    frame = pd.DataFrame({"x": list("ab") * 500, "y": ["rare"] * 100 + ["usual"] * 900})
    rows = dpcomp.classify(frame, target="y", schemes=DIRECT, epsilons=1000, trials=5)
    assert rows.accuracy_mean.tolist() == pytest.approx([0.9, 0.9])
    assert rows.balanced_accuracy.tolist() == pytest.approx([0.5, 0.5])


def test_boosting_is_the_stronger_baseline_where_many_features_add_up():
    values = np.random.default_rng(0).normal(size=(3000, 8))
    frame = pd.DataFrame(values, columns=list("abcdefgh")).assign(y=values.sum(axis=1) > 0)
    rows = dpcomp.classify(frame, target="y", schemes=DIRECT, epsilons=100, trials=2)
    assert (rows.nonprivate_boosted > rows.nonprivate + 0.05).all()
    assert (rows.accuracy_mean > rows.nonprivate).all()
