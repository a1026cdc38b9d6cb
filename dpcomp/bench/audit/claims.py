"""The guarantee that an audit tests, and how much loss two frequencies prove under it."""

import math
from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import Algorithm
from dpcomp.privacy.conversions import epsilon_of_rho
from dpcomp.privacy.guarantees import Allowance, EpsilonDelta, Rho
from dpcomp.privacy.targets import Target

_LARGEST_GROUP = 10_000
_ORDERS = 1 + np.geomspace(0.01, 1000, 200)


@dataclass(frozen=True)
class Claim:
    algorithm: Algorithm
    delta: float = 0.0

    def allowance(self, epsilon: float) -> Allowance:
        """What the algorithm is run with."""
        return Target(self.delta).allowance(self.algorithm.guarantee, epsilon)

    def allowed(self, epsilon: float) -> float:
        """The loss between two neighbours."""
        return self.algorithm.neighbours.steps * epsilon

    def usual_loss(self, epsilon: float) -> float:
        """The same, in the events that an audit meets. Gaussian noise nears ε only in rare ones."""
        if not self.algorithm.guarantee.is_relaxed:
            return self.allowed(epsilon)
        return min(1, 2 / math.sqrt(-2 * math.log(self.delta))) * self.allowed(epsilon)

    def group(self, epsilon: float, loss: float) -> int:
        """How many records to change so that the claim allows about this loss."""
        return group_size(self.usual_loss(epsilon), loss)

    def for_group(self, epsilon: float, records: int) -> Allowance:
        """What it allows between inputs that are so many neighbours apart."""
        steps = records * self.algorithm.neighbours.steps
        if isinstance(allowance := self.allowance(epsilon), Rho):
            return Rho(steps**2 * allowance.rho)
        if not self.delta:
            return steps * epsilon
        growth = math.expm1(min(steps * epsilon, 700)) / math.expm1(min(epsilon, 700))
        return EpsilonDelta(steps * epsilon, min(self.delta * growth, 1))

    def proven_loss(self, epsilon: float, records: int, likelier: float, rarer: float) -> float:
        """Between two neighbours, given an event's chances on inputs `records` neighbours apart."""
        steps = self.algorithm.neighbours.steps
        match self.for_group(epsilon, records):
            case Rho():
                rho = _proven_rho(likelier, rarer) / (steps * records) ** 2
                return steps * epsilon_of_rho(rho, self.delta) if rho else 0.0
            case EpsilonDelta(_, delta):
                likelier -= delta
        return math.log(max(likelier / rarer, 1)) / records


def group_size(allowed: float, loss: float) -> int:
    return max(1, round(min(loss / allowed, _LARGEST_GROUP)))


def _proven_rho(likelier: float, rarer: float) -> float:
    """An event is post-processing, so its Rényi divergence of each order α is at most ρα."""
    if likelier <= rarer:
        return 0.0
    chances = np.array([[likelier, rarer], [1 - likelier, 1 - rarer]])
    logs = np.log(chances.clip(min=1e-300))[:, :, np.newaxis]
    return max(
        float((np.logaddexp(*_ORDERS * a + (1 - _ORDERS) * b) / (_ORDERS - 1) / _ORDERS).max())
        for a, b in ((logs[:, 0], logs[:, 1]), (logs[:, 1], logs[:, 0]))
    )
