"""Stages that choose a structure, each against its own share of epsilon.

In an algorithm's total, one stage's slack could hide another's excess.
"""

import numpy as np
import pytest

from dpcomp.algorithms import registry
from dpcomp.algorithms.ranges.common.workloads import standard_workload
from dpcomp.privacy.accountant import Loss, step_losses
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Noise
from dpcomp.privacy.tape import LAPLACE, Tape

EPSILON = 0.5


def spike(shape, count):
    x = np.zeros(shape)
    x.flat[0] = count
    return x


CASES = [
    ("dawa", 0.25, np.tile([0.0, 4.0], 16)),
    ("dawa", 0.25, np.tile([0.0, 4.0], (4, 2))),
    ("dawa-penalised", 0.25, np.tile([0.0, 40.0], 16)),
    ("privtree", 0.5, spike(1024, 60)),
    ("privtree", 0.5, spike((64, 64), 60)),
    ("efpa", 0.5, spike(16, 9000)),
    ("mwem:rounds=1", 0.5, spike(16, 9000)),
    ("php", 0.5, spike(16, 9000)),
    ("sf:width=8:cap=16", 0.05, spike(16, 9000)),
]


@pytest.mark.parametrize(("label", "share", "x"), CASES, ids=[case[0] for case in CASES])
def test_choices_lose_at_most_their_share(label, share, x):
    algorithm = registry.resolve("ranges", label)
    workload, worst = standard_workload("identity", x.shape), 0

    def steps(data, seed, earlier=()):
        tape = Tape(seed, [step.result for step in earlier])
        algorithm.release(data, workload, Budget(EPSILON), Noise([tape]))
        return tape.steps

    for seed in range(40):
        recorded = steps(x, seed)
        for cell in range(8):
            neighbour = x.copy()
            neighbour.flat[cell] += 1
            if algorithm.public:
                neighbour.flat[0] -= 1
            losses = zip(
                recorded, step_losses(recorded, steps(neighbour, seed, recorded)), strict=True
            )
            choosing = sum((loss for step, loss in losses if step.kind != LAPLACE), Loss())
            worst = max(worst, choosing.in_terms_of(EPSILON))
    allowed = share * EPSILON * (2 if algorithm.public else 1)
    # The lower limit shows that this data puts the choice to the test.
    assert allowed / 10 < worst <= allowed * (1 + 1e-9)
