from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.ensembles.common.direct import DirectClassifier
from dpcomp.algorithms.records import Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Ints, Stream

_COUNTING_SHARE, _MOMENTUM, _RATE, _CAUTION = 0.1, 0.7, 3.0, 2.0
_CLIP = 1.0


@dataclass(frozen=True, kw_only=True)
class Logistic(DirectClassifier):
    """Logistic regression by noisy gradient descent (Song, Chaudhuri and Sarwate, GlobalSIP 2013).

    A tenth of epsilon counts the features, which sets the number of steps and each weight's rate.
    The steps share the rest equally. A record's errors on the classes are clipped to an L1 norm of
    one, and enter the gradient at its A features, so each step's noise is for a sensitivity of A.
    """

    name = "logistic"
    summary = (
        "The curator trains logistic regression with noise on each gradient, and publishes it."
    )
    citation = "Song, Chaudhuri and Sarwate, GlobalSIP 2013"

    steps: int = parameter(30, "the most steps; a weak signal gets fewer", low=1, high=1000)

    def train(self, records: Records, budget: Budget, stream: Stream) -> Floats:
        features = self.features(records.attributes, records.values)
        attributes = len(records.attributes)
        counting = attributes / budget.spend("feature counts", _COUNTING_SHARE * budget.epsilon)
        counts = stream.measure(features.sum(axis=0), counting).clip(min=0)
        epsilon = budget.spend_rest("gradients")
        signal = counts.mean() * epsilon / (attributes * records.classes)
        steps = int(np.clip(np.sqrt(signal), 1, self.steps))
        scale = steps * attributes * _CLIP / epsilon
        # A rare feature's gradient is mostly noise, so it moves less than its count alone suggests.
        rates = _RATE / (attributes * (counts + counting + _CAUTION * scale + 1))[:, None]
        weights, velocity = np.zeros((2, len(counts), records.classes))
        for _ in range(steps):
            scores = np.asarray(features @ (weights + _MOMENTUM * velocity))
            gradient = np.asarray(features.T @ _errors(scores, records.labels))
            velocity = _MOMENTUM * velocity + rates * stream.measure(gradient, scale)
            weights += velocity
        return np.asarray(weights)

    def passes(self) -> float:
        return self.steps / 2


def _errors(scores: Floats, labels: Ints) -> Floats:
    """Each record's true class less the predicted chances, clipped."""
    errors = np.exp(scores.clip(-300, 300))
    errors /= -errors.sum(axis=1, keepdims=True)
    errors[np.arange(len(labels)), labels] += 1
    sizes = np.abs(errors).sum(axis=1, keepdims=True)
    return np.asarray(errors / np.maximum(sizes / _CLIP, 1))
