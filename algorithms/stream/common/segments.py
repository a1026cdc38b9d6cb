"""The sparse vector technique, which cuts a stream into segments as it arrives.

A segment gets a noisy threshold, and ends at the first step whose noisy figure passes that. A
record lies in one segment, so it pays for that one alone.
"""

from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.compiled import kernel, subroutine
from dpcomp.privacy.accountant import Loss
from dpcomp.privacy.noise import Flags, Floats, Stream
from dpcomp.privacy.tape import Step


@dataclass(frozen=True)
class Segmenter:
    threshold: float
    by_deviation: bool
    """Whether the figure is the segment's distance from its own mean, or else its count."""
    longest: int

    def cut(
        self, x: Floats, threshold_scale: float, figure_scale: float, stream: Stream
    ) -> tuple[Flags, Flags]:
        """Which steps start a segment, and which pass their threshold."""
        # The counts get no noise of their own: only the decision is revealed.
        values = np.stack([x, np.full(len(x), self.threshold), np.zeros(len(x))])
        return stream.decide(values, np.array([[0], [threshold_scale], [figure_scale]]), self)

    def __call__(self, noisy: Floats) -> tuple[Flags, Flags]:
        starts, passes = np.zeros((2, noisy.shape[1]), bool)
        _cut(noisy[0], noisy[1], noisy[2], self.by_deviation, self.longest, starts, passes)
        return starts, passes

    def loss(self, step: Step, other: Floats) -> Loss:
        """How far the noise must move for the other stream to be cut alike, either way round.

        A threshold rises as far as any figure below it did, and the last figure must keep up.
        """
        starts, passes = self(step.result)
        changes = _figures(other[0], starts, self.by_deviation)
        changes -= _figures(step.values[0], starts, self.by_deviation)
        firsts, (_, threshold_scale, figure_scale) = np.flatnonzero(starts), step.frame.ravel()
        costs = []
        for change in (changes, -changes):
            raised = np.maximum.reduceat(np.where(passes, 0, change), firsts).clip(min=0)
            kept_up = (raised[starts.cumsum() - 1] - change)[passes].clip(min=0)
            costs.append(float(raised.sum() / threshold_scale + kept_up.sum() / figure_scale))
        return Loss(max(costs), rho=max(costs) ** 2 / 2)


def warm_up_loss() -> None:
    _figures(np.zeros(1), np.ones(1, bool), False)


@kernel
def _cut(
    x: Floats,
    thresholds: Floats,
    noise: Floats,
    by_deviation: bool,
    longest: int,
    starts: Flags,
    passes: Flags,
) -> None:
    first, total = 0, 0.0
    for step in range(len(x)):
        starts[step], total = step == first, total + x[step]
        figure = _deviation(x, first, step, total) if by_deviation else total
        # One count alone has no deviation to test.
        is_tested = step > first or not by_deviation
        passes[step] = is_tested and figure + noise[step] >= thresholds[first]
        if passes[step] or step - first + 1 == longest:
            first, total = step + 1, 0.0


@kernel
def _figures(x: Floats, starts: Flags, by_deviation: bool) -> Floats:
    figures, first, total = np.zeros(len(x)), 0, 0.0
    for step in range(len(x)):
        if starts[step]:
            first, total = step, 0.0
        total += x[step]
        figures[step] = _deviation(x, first, step, total) if by_deviation else total
    return figures


@subroutine
def _deviation(x: Floats, first: int, last: int, total: float) -> float:
    mean, deviation = total / (last - first + 1), 0.0
    for step in range(first, last + 1):
        deviation += abs(x[step] - mean)
    return deviation
