import json
from dataclasses import dataclass

import numpy as np

from dpcomp.plugins import Algorithm, Budget, Guarantee, Problem, Task, content_key


@dataclass(frozen=True)
class ModeProblem(Problem):
    task_name = "mode"
    samples = 1  # Every trial meets the same counts.

    counts: list[int]

    @property
    def key(self):
        return content_key(self.counts)

    def to_bytes(self):
        return json.dumps(self.counts).encode()

    @classmethod
    def from_bytes(cls, stored):
        return cls(json.loads(stored))

    def declined_by(self, algorithm):
        return None

    def seconds_per_trial(self, algorithm):
        return 1e-7 * len(self.counts)

    def score(self, algorithm, epsilon, seed, sample, noise):
        counts = np.array(self.counts, float)
        chosen = [algorithm.choose(counts.copy(), Budget(epsilon), stream) for stream in noise]
        return {"shortfall": counts.max() - counts[chosen]}

    @classmethod
    def summarise(cls, scores):
        hits = scores["shortfall"] == 0
        return {"hit_rate": hits.mean() if hits.size else None}


class NoisyMax(Algorithm):
    """All of epsilon buys Laplace noise on each cell. A record moves one cell by one."""

    name = "noisy-max"
    summary = "Names the cell with the largest noisy count."
    citation = "Dwork and Roth, 2014"

    def choose(self, counts, budget, stream):
        return int(stream.measure(counts, 1 / budget.spend_rest("counts")).argmax())


TASK = Task(
    "mode",
    ModeProblem,
    Guarantee.PURE_DP,
    ranked_by="shortfall",
    from_counts=lambda counts: ModeProblem(counts.ravel().tolist()),
)
