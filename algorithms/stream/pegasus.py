from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.base import parameter
from dpcomp.algorithms.compiled import kernel
from dpcomp.algorithms.stream.common.base import StreamAlgorithm
from dpcomp.algorithms.stream.common.segments import Segmenter
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.mechanisms import AdditiveNoise
from dpcomp.privacy.noise import Flags, Floats, Noise, Stream

_THRESHOLD, _LONGEST = 5, 256


@dataclass(frozen=True, kw_only=True)
class Pegasus(StreamAlgorithm):
    """PeGaSus (Chen, Machanavajjhala, Hay and Miklau, CCS 2017).

    A share of epsilon groups like steps, by the sparse vector technique on a deviation that a
    record moves by under 2. The rest adds Laplace noise to each step's count. Taking each group's
    median is post-processing.
    """

    name = "pegasus"
    summary = "Adds noise to each step, and evens it out over runs of steps that are alike."
    citation = "Chen, Machanavajjhala, Hay and Miklau, CCS 2017"
    nanoseconds_per_step, is_compiled = 130, True

    rho: float = parameter(0.2, "the share of epsilon that groups steps", low=0.01, high=0.99)

    def release(self, x: Floats, window: int, budget: Budget, noise: Noise) -> Floats:
        scale = 1 / budget.spend("groups", self.rho * budget.epsilon)
        segmenter = Segmenter(_THRESHOLD * scale, by_deviation=True, longest=_LONGEST)
        additive = AdditiveNoise.paid_from(budget, "steps")

        def trial(stream: Stream) -> Floats:
            starts, is_unlike = segmenter.cut(x, 4 * scale, 8 * scale, stream)
            return _sum_medians(additive.measure(stream, x), starts | is_unlike, window)

        return np.stack([*map(trial, noise)])


@kernel
def _sum_medians(noisy: Floats, starts: Flags, window: int) -> Floats:
    """At each step, every step in the window counts as the median that its group has so far."""
    answers, before = np.zeros(len(noisy)), np.zeros(len(noisy) + 1)
    ordered, first, median = np.zeros(_LONGEST), 0, 0.0
    for step in range(len(noisy)):
        if starts[step]:
            for earlier in range(first, step):
                before[earlier + 1] = before[earlier] + median
            first = step
        place = size = step - first
        while place and ordered[place - 1] > noisy[step]:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = noisy[step]
        median = (ordered[size // 2] + ordered[(size + 1) // 2]) / 2
        oldest = max(0, step + 1 - window)
        closed = before[first] - before[min(oldest, first)]
        answers[step] = closed + median * (step + 1 - max(oldest, first))
    return answers
