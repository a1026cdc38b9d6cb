"""One use of a noise primitive, and the privacy that it would lose on other inputs."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from dpcomp.algorithms.ranges.dawa import cheapest_partition
from dpcomp.algorithms.ranges.privtree import is_positive

_ROUNDING = 1e-9


class PrivacyError(AssertionError):
    pass


@dataclass(frozen=True)
class Measurement:
    values: np.ndarray
    scale: np.ndarray
    output: np.ndarray

    def loss(self, values, scale):
        if np.shape(values) != self.values.shape or not np.array_equal(scale, self.scale):
            raise PrivacyError("the data decides a measurement's shape or scale")
        return float((np.abs(values - self.values) / self.scale).sum())


@dataclass(frozen=True)
class Choice:
    scores: np.ndarray
    starts: np.ndarray
    output: int | np.ndarray

    def loss(self, scores, starts):
        """For the least favourable options, not only for those that were drawn."""
        if scores.shape != self.scores.shape or not np.array_equal(starts, self.starts):
            raise PrivacyError("the data decides which options there are")
        runs = zip(np.split(self.scores, starts[1:]), np.split(scores, starts[1:]), strict=True)
        changed = [(old, new) for old, new in runs if not np.array_equal(old, new)]
        return sum(np.abs(log_softmax(old) - log_softmax(new)).max() for old, new in changed)


class Decision(Measurement):
    """The noisy values stay hidden. A rule that is not known here is charged for all of them."""

    def losses(self, values, scale, rule):
        """A bound on the size of the loss, and a part that is known exactly, with its sign."""
        revealing_all = self.loss(values, scale)
        if rule is is_positive:
            signs = np.where(self.output > 0, 1, -1)
            logs = [_log_chance_positive(signs * each / scale) for each in (self.values, values)]
            return 0, (logs[0] - logs[1]).sum()
        if getattr(rule, "func", None) is cheapest_partition:
            return self._keeping_the_partition(values, rule), 0
        return revealing_all, 0

    def _keeping_the_partition(self, values, rule):
        """Shift one winning bucket's noise by what it lost plus the most that any rival gained."""
        change = values - self.values
        powers, lasts = np.nonzero(np.abs(change) > _ROUNDING)
        if not len(lasts):
            return 0
        shared_cell = lasts.min()
        if (lasts - 2**powers >= shared_cell).any():
            return math.inf
        edges = rule(self.output)
        start, stop = edges[edges <= shared_cell][-1], edges[edges > shared_cell][0]
        bucket = int(stop - start).bit_length() - 1, stop - 1
        shift = change[bucket] - min(change.min(), 0)
        shifted = self.output + change
        shifted[bucket] -= shift
        if not np.array_equal(rule(shifted), edges):
            raise PrivacyError("shifting one bucket's noise does not keep the partition")
        return shift / np.broadcast_to(self.scale, values.shape)[bucket]


def _log_chance_positive(centres):
    """Of a Laplace variable of scale one."""
    return np.where(centres < 0, centres - math.log(2), np.log1p(-np.exp(-np.abs(centres)) / 2))
