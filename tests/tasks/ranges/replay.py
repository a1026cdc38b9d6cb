"""A privacy check by record and replay.

An algorithm runs on x while each noisy output is recorded. It then runs on other data and is handed
those same outputs. If true values reach its estimate through the primitives alone, it takes the
same steps and gives the same estimate. The log of the ratio of the outputs' densities is then at
most the sum of the steps' losses, which must not exceed epsilon.

To add a primitive, define its loss in `losses.py`, and override the method in both streams.
"""

import numpy as np

from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Noise, Stream
from tests.tasks.ranges.losses import Choice, Decision, Measurement, PrivacyError

_ROUNDING = 1e-9


class Recorder(Stream):
    """Keeps copies, since an algorithm may go on to change its arrays in place."""

    def __init__(self, generator):
        super().__init__(generator)
        self.steps = []

    def measure(self, values, scale):
        output = super().measure(values, scale)
        self.steps.append(Measurement(np.array(values, float), np.array(scale), output.copy()))
        return output

    def decide(self, values, scale, rule):
        noisy = super().measure(values, scale)
        self.steps.append(Decision(np.array(values, float), np.array(scale), noisy))
        return rule(noisy.copy())

    def pick(self, scores):
        self.steps.append(Choice(scores.copy(), np.array([0]), super().pick(scores)))
        return self.steps[-1].output

    def pick_each(self, scores, starts):
        self.steps.append(Choice(scores.copy(), starts.copy(), super().pick_each(scores, starts)))
        return self.steps[-1].output.copy()


class Replayer(Stream):
    """Has no generator, so an algorithm that draws around the primitives fails."""

    def __init__(self, steps):
        self._steps = iter(steps)
        self._measuring = self._bounded = self._exact = 0.0

    def measure(self, values, scale):
        step = self._next(Measurement)
        self._measuring += step.loss(values, scale)
        return step.output.copy()

    def decide(self, values, scale, rule):
        step = self._next(Decision)
        bounded, exact = step.losses(values, scale, rule)
        self._bounded += bounded
        self._exact += exact
        return rule(step.output.copy())

    def pick(self, scores):
        step = self._next(Choice)
        self._bounded += step.loss(scores, [0])
        return step.output

    def pick_each(self, scores, starts):
        step = self._next(Choice)
        self._bounded += step.loss(scores, starts)
        return step.output.copy()

    def _next(self, kind):
        step = next(self._steps, None)
        if type(step) is not kind:
            raise PrivacyError("the data decides which steps are taken")
        return step

    def finish(self):
        """The loss over all measurements, and over all other steps."""
        if next(self._steps, None):
            raise PrivacyError("the data decides which steps are taken")
        return self._measuring, self._bounded + abs(self._exact)


class Recording:
    """A few trials on x, ready to be replayed on other data."""

    def __init__(self, algorithm, x, workload, epsilon, trials=2):
        self._run = lambda data, streams: algorithm.release(
            data, workload, Budget(epsilon), Noise(streams)
        )
        self._recorders = [Recorder(np.random.default_rng(trial)) for trial in range(trials)]
        self._estimates = self._run(x, self._recorders)

    def replay(self, other):
        """The largest loss of any trial."""
        return float(self.losses(other).sum(axis=1).max())

    def losses(self, other):
        """Each trial's loss in measuring and in choosing. Raises if the data shows otherwise."""
        replayers = [Replayer(recorder.steps) for recorder in self._recorders]
        estimates = self._run(other, replayers)
        losses = [replayer.finish() for replayer in replayers]
        if not np.array_equal(estimates, self._estimates):
            raise PrivacyError("the data reaches the estimate around the noise")
        return np.array(losses)


def check_privacy(algorithm, x, workload, epsilon, cells=None):
    """Replay on each neighbour that gains a record in `cells` (by default all), or loses one.

    Returns the largest loss as a share of what is allowed.
    """
    cells = range(x.size) if cells is None else cells
    occupied = [cell for cell in cells if x.flat[cell] >= 1]
    recording = Recording(algorithm, x, workload, epsilon)
    # Adding a record would change a public count. A move is a removal and an addition.
    if "record count" in algorithm.public:
        changes = [{source: -1, to: 1} for source in occupied for to in cells if to != source]
        allowed, stranger = 2 * epsilon, np.zeros(x.shape)
        stranger.flat[x.argmin()] = x.sum()
    else:
        changes = [{cell: 1} for cell in cells] + [{cell: -1} for cell in occupied]
        allowed, stranger = epsilon, 1000 * (x.max() - x) + 7
    # One record seldom tips a threshold on true values, but very different data does.
    recording.replay(stranger)
    losses = []
    for change in changes:
        neighbour = x.copy()
        neighbour.flat[list(change)] += list(change.values())
        losses.append(recording.replay(neighbour))
        if not losses[-1] <= allowed * (1 + _ROUNDING):
            raise PrivacyError(f"the change {change} loses {losses[-1]:g}, above {allowed:g}")
    return max(losses) / allowed
